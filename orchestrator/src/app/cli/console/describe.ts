import {
  defaultProjectSettings,
  describeBudget,
  describeResult,
  type Entry,
  FIRST_PERSON,
  listUnsaved,
  type Project,
  type ProjectDetail,
  type PullRequest,
  permissionState,
  projectNameOf,
  pullName,
  type Sandbox,
  sumUpChecks,
  type Task,
  toolOutput,
  whoseNeed,
} from "@deskhand/protocol";
import { fields, listOr } from "./output.ts";

export function describeSandbox({ state, restarts, maxRestarts, queuePlace, reason }: Sandbox): string {
  const restart = state === "restarting" ? `, restart ${restarts} of ${maxRestarts}` : "";
  const place = queuePlace === null ? "" : `, place ${queuePlace}`;
  return `${state}${restart}${place}${reason ? ` (${reason})` : ""}`;
}

export function describeTask(task: Task): string {
  const { checklist, model, sandbox, retry, summary } = task;
  const hasEnded = task.stage === "done" || task.stage === "cancelled";
  const whose = whoseNeed(task);
  const standing = fields([
    ["Task", task.id],
    ["Title", task.title],
    ["Stage", task.stage],
    ["Started by", task.createdBy?.id === FIRST_PERSON ? null : task.createdBy?.name],
    ["Waiting", task.waiting],
    ["Branch", task.branch],
    ["Base", task.stackedOn ? `${task.base} (stacked on #${task.stackedOn.number})` : task.base],
    ["Automation", task.automation?.name],
    ["Approach", task.comparison?.label],
    ["Agent", task.agent],
    ["Model", model && (model.scripted ? "scripted model" : `${model.name} (${model.provider})`)],
    ["Sandbox", describeSandbox(sandbox)],
    ["Volume", sandbox.unsaved && `Kept, because no checkpoint holds ${listUnsaved(sandbox.unsaved)}`],
    ["Startup", sandbox.startup?.state],
    ["Working", task.working ? (task.latestAction ?? "yes") : null],
    ["Recorder", task.recording ?? null],
    ["Checklist", checklist && `${checklist.done} of ${checklist.total} done`],
    ["Checks", task.checks.map((check) => `${check.name} ${describeResult(check)}`).join("; ")],
    ...task.pushes.map((push): [string, string] => ["Push", `${push.repository}: ${push.reason ?? push.state}`]),
    ...task.pullRequests.flatMap(describePull),
    ["Outcome", task.outcome?.replace("_", " ")],
    ["Next try", retry && `${new Date(retry.at).toLocaleString()}${task.needs ? "" : `. ${retry.reason}`}`],
    ["Assignee", task.assignee?.id === task.createdBy?.id ? null : task.assignee?.name],
    ["Reviewer", task.reviewer?.name],
    [`Needs ${whose && whose.id !== FIRST_PERSON ? whose.name : "you"}`, task.needs?.text],
    ["To restore", hasEnded ? null : sandbox.damage && `deskhand task restore ${task.id}`],
  ]);
  return summary ? `${standing}\n\nThe agent's closing message\n${indented(summary)}` : standing;
}

function describePull(pull: PullRequest): [string, string | null][] {
  const { state, url, checks, review, conflict, problem } = pull;
  const notes = [sumUpChecks(checks)?.text, review !== "none" && review.replace("_", " "), conflict && "conflicts"];
  const standing = [state, ...(state === "open" ? notes : [])].filter(Boolean).join(", ");
  return [
    ["Pull request", `${pullName(pull)}: ${standing}${url ? ` (${url})` : ""}`],
    ["Problem", pull.stuck ? null : problem],
  ];
}

export function describeTasks(tasks: Task[], projects: Project[]): string {
  const none = 'No tasks. Add one with "deskhand task new PROJECT TEXT".';
  const row = (task: Task) => [
    task.id,
    projectNameOf(projects, task.projectId),
    task.stage,
    task.sandbox.state,
    task.title,
  ];
  return listOr(none, ["ID", "PROJECT", "STAGE", "SANDBOX", "TITLE"], tasks.map(row));
}

/** The body is indented, so that no text from a sandbox can pass for another entry. */
export function describeEntry(entry: Entry, team = false): string {
  const [label, body] = labelled(entry, team);
  return `${label}\n${indented(body)}`;
}

export const indented = (text: string): string => text.trimEnd().replace(/^/gm, "  ");

function labelled(entry: Entry, team: boolean): [string, string] {
  switch (entry.kind) {
    case "message": {
      // In brackets, so that no name can pass for another kind of entry.
      const person = team ? `Message (${entry.by?.name ?? "Owner"})` : "You";
      const author = entry.author === "person" ? person : "Deskhand";
      return [entry.delivery === "pending" ? `${author} (not delivered yet)` : author, entry.text];
    }
    case "reply":
      return ["Agent", entry.text];
    case "thought":
      return ["Agent (thinking)", entry.text];
    case "tool": {
      const { kind, status, title } = entry.tool;
      return [`Tool (${status})`, `${kind === "execute" ? "$ " : ""}${title}\n${toolOutput(entry)}`];
    }
    case "question":
      return ["Question", [entry.text, ...entry.options.map((option) => `- ${option}`)].join("\n")];
    case "web":
      return [
        "Web access",
        entry.hosts.map(({ host, decision }) => `${host}: ${decision ? decided[decision] : "waiting"}`).join("\n"),
      ];
    case "permission":
      return [`Permission ${entry.seq} (${permissionState(entry)})`, `$ ${entry.text}`];
    case "output":
      return ["Output", entry.text];
    case "notice":
      return [entry.level === "info" ? "Notice" : `Notice (${entry.level})`, entry.text];
  }
}

/** For a command that would delete the primary repository's mirror. */
export function describeKeptSpecs({ settings }: Project): string {
  return settings.specs === "deskhand" ? "The project's plans and scripts are kept only in Deskhand." : "";
}

export function describeProjects(projects: Project[]): string {
  const none = 'No projects. Add one with "deskhand project add NAME GIT_URL".';
  const row = ({ name, repositories }: Project) => [name, repositories.map((each) => each.name).join(", ") || "none"];
  return listOr(none, ["NAME", "REPOSITORIES"], projects.map(row));
}

const startupSources = { branch: "from the helix-specs branch", yaml: "from the project's YAML", none: "none" };

export function describeProject(project: Project | ProjectDetail): string {
  const { settings } = project;
  const limits = Object.entries(settings.wipLimits).filter(([, limit]) => limit !== null);
  const repositories = project.repositories.flatMap((repository): [string, string | null][] => {
    const { name, url, baseBranch, primary, credential, trusted, problem } = repository;
    const notes = [
      baseBranch,
      primary && "primary",
      credential !== "none" && credential,
      trusted === false && "not trusted",
    ].filter(Boolean);
    return [
      ["Repository", `${name}: ${url} (${notes.join(", ")})`],
      ["Problem", problem],
    ];
  });
  const { cpus, memoryMb, resolution, idleMinutes } = settings;
  return fields([
    ["Project", project.name],
    ["Description", settings.description],
    ...repositories,
    ["Branches", settings.branchPattern === defaultProjectSettings.branchPattern ? null : settings.branchPattern],
    ["May continue", settings.continueBranches.join(", ")],
    ["Plans", settings.specs === "deskhand" ? "kept in Deskhand, and not pushed" : null],
    ["Agent", settings.agent],
    ["Command", settings.agentCommand],
    ["Permission", settings.permissions === "ask" ? "asked before each command" : null],
    ["Provider", settings.provider ?? "the first that is connected, else scripted"],
    ["Model", settings.model],
    ["Hosted tools", settings.hostedTools ? "allowed" : null],
    ["Task budget", describeBudget({ tokens: settings.budgetTokens, cost: settings.budgetCost })],
    [
      "Sandbox",
      `${cpus} CPUs, ${memoryMb} MB, ${resolution.width}x${resolution.height}, sleeps after ${idleMinutes} min`,
    ],
    ["Profile", settings.profile],
    ["Recording", settings.record ? "on" : "off"],
    ["Limits", limits.map(([stage, limit]) => `${stage} ${limit}`).join(", ")],
    ...settings.checks.map(({ name, command }): [string, string] => ["Check", `${name}: ${command}`]),
    ["Opinion", settings.secondOpinion.always ? "a second one is always asked for" : null],
    ["Approval", settings.requireApproval ? "by a member who neither started nor steered the task" : null],
    ["Backlog", settings.autoStart ? "starts by itself" : null],
    ["Variables", settings.variables.map(({ name }) => name).join(", ")],
    ["Files", settings.files.map(({ path }) => path).join(", ")],
    ["Network", `${settings.networkMode}, ${settings.allowRegistries ? "with" : "without"} the registries`],
    ["Hosts", settings.allowedHosts.join(", ")],
    ["Setup", "setup" in project && project.setup.source !== "none" ? startupSources[project.setup.source] : null],
    ["Prepare", settings.prepare ? "the startup script may build the environment" : null],
    ["Startup", "startup" in project ? startupSources[project.startup.source] : null],
  ]);
}

export const decided = { task: "allowed for this task", project: "allowed for the project", deny: "denied" };
