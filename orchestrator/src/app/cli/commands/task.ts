import { randomUUID } from "node:crypto";
import {
  type AgentChoice,
  describeLostPushes,
  describeLostVolumes,
  describeUnfinished,
  describeUnmetChecks,
  describeWaiters,
  meApi,
  projectApi,
  Stage,
  type Task,
  taskApi,
  threadApi,
} from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { allowDashText, collect, confirm, parseSeconds, TEXT, textArgument } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeEntry, describeSandbox, describeTask, describeTasks } from "../console/describe.ts";
import { allTasks, threadAfter } from "../console/pages.ts";
import { stageAttachments } from "../console/transfer.ts";
import { waitForTask } from "../console/wait.ts";
import { addPermissions } from "./agent.ts";
import { addApproval } from "./task-approval.ts";
import { addCheckout } from "./task-checkout.ts";
import { addChecks } from "./task-checks.ts";
import { addComments } from "./task-comment.ts";
import { addCompare, withChoice } from "./task-compare.ts";
import { addFollowUp } from "./task-follow-up.ts";
import { addOpinion } from "./task-opinion.ts";
import { addPeople } from "./task-people.ts";
import { addPorts } from "./task-ports.ts";
import { addPull } from "./task-pull.ts";
import { addRecording } from "./task-recording.ts";
import { addReview } from "./task-review.ts";
import { addRewind } from "./task-rewind.ts";
import { addSandbox } from "./task-sandbox.ts";
import { addSearch } from "./task-search.ts";
import { addSummary } from "./task-summary.ts";
import { addTurns } from "./task-turns.ts";
import { addVolume } from "./task-volume.ts";
import { addTaskUsage } from "./usage.ts";

interface NewOptions extends AgentChoice {
  base?: string;
  continue?: string;
  plan: boolean;
  backlog?: boolean;
  after?: string[];
  title?: string;
  attach?: string[];
}

const ATTACH = "a file or folder to put in ~/inputs first (repeatable)";

export function addTask(program: Command, context: Context): void {
  const { output, server, show, args } = context;
  const task = program.command("task").description("Start, watch, steer and merge tasks");

  withChoice(allowDashText(task.command("new"), args), "the project's")
    .description("Add a task to a project, and start it")
    .argument("<project>")
    .argument("<text>", TEXT)
    .option("--base <branch>", "the branch to start from and merge into; by default, the project's base branch")
    .option("--continue <branch>", "push to this existing branch, or that of the pull request at this address")
    .option("--no-plan", "go straight to the implementation")
    .option("--backlog", "leave it in the backlog")
    .option("--after <id>", "wait for another task to be merged (repeatable)", collect)
    .option("--title <title>", "by default, the start of the text")
    .option("--attach <path>", ATTACH, collect)
    .action(async (project: string, text: string, { plan, backlog, after, title, attach, ...chosen }: NewOptions) => {
      const body = { prompt: await textArgument(text), title, skipPlan: !plan, start: !backlog, waitsFor: after };
      const attachments = await stageAttachments(context, attach);
      await show(taskApi.create, { project, body: { ...body, attachments, ...chosen } }, describeTask);
    });

  task
    .command("list")
    .description("List tasks, newest first")
    .option("--project <name>", "only this project's")
    .addOption(new Option("--stage <stage>", "only those in this stage").choices(Stage.options))
    .action(async (filter: { project?: string; stage?: Stage }) => {
      const [tasks, projects] = await Promise.all([allTasks(server(), filter), server().call(projectApi.list, {})]);
      output.result(tasks, () => describeTasks(tasks, projects));
    });

  task
    .command("show <id>")
    .description(taskApi.show.summary)
    .action((id: string) => show(taskApi.show, { task: id }, describeTask));

  task
    .command("thread <id>")
    .description("Print the whole thread")
    .action(async (id: string) => {
      const [{ team }, entries] = await Promise.all([server().call(meApi.show, {}), threadAfter(server(), id, 0)]);
      output.result(entries, (all) => all.map((entry) => describeEntry(entry, team)).join("\n\n"));
    });

  allowDashText(task.command("edit"), args)
    .description("Rename a task or, in the backlog, replace its prompt")
    .argument("<id>")
    .argument("[text]", "the new prompt, or - to read standard input")
    .option("--title <title>", "the new title")
    .action(async (id: string, text: string | undefined, { title }: { title?: string }) => {
      if ((text ?? title) === undefined) throw new UserError("nothing_to_edit", "Give a new prompt, --title, or both.");
      const body = { title, prompt: text && (await textArgument(text)) };
      await show(taskApi.update, { task: id, body }, describeTask);
    });

  allowDashText(task.command("say"), args)
    .description("Redirect the agent, or answer its question")
    .argument("<id>")
    .argument("<text>", TEXT)
    .option("--queue", "deliver it after the turn under way")
    .option("--attach <path>", ATTACH, collect)
    .action(async (id: string, text: string, { queue, attach }: { queue?: boolean; attach?: string[] }) => {
      const attachments = await stageAttachments(context, attach);
      const body = { text: await textArgument(text), mode: queue ? "queue" : "redirect", key: randomUUID() } as const;
      await show(threadApi.say, { task: id, body: { ...body, attachments } }, () => (queue ? "Queued." : "Sent."));
    });

  task
    .command("wait <id>")
    .description("Wait until the work has settled and its checks have ended, or a person is needed")
    .option("--timeout <seconds>", "fail after this long", parseSeconds)
    .option(
      "--strict",
      "also wait while it is to try again by itself, and fail unless its last turn completed and its checks passed",
    )
    .action(async (id: string, { timeout, strict }: { timeout?: number; strict?: boolean }) => {
      const found = await waitForTask(context, id, { timeoutSeconds: timeout, throughRetries: strict });
      output.result(found, describeTask);
      if (!strict) return;
      // The checks are then of an earlier commit, which a script would go on to merge without the lost work.
      if (found.sandbox.damage && found.needs) throw new UserError("checkout_destroyed", found.needs.text);
      if (found.outcome === "completed") {
        const unmet = describeUnmetChecks(found.checks, found.checks);
        if (unmet) throw new UserError("checks_unmet", `${unmet} See why with "deskhand task checks ${id}".`);
        return;
      }
      const why = [describeUnfinished(found) ?? "The agent has not finished.", found.needs?.text];
      throw new UserError("not_completed", why.filter(Boolean).join(" "));
    });

  addTurns(task, context);
  addSearch(task, context);
  addSandbox(task, context);
  addPorts(task, context);
  addRecording(task, context);
  addPermissions(task, context);
  addSummary(task, context);
  addReview(task, context);
  addApproval(task, context);
  addTaskUsage(task, context);
  addChecks(task, context);
  addOpinion(task, context);
  addComments(task, context);
  addPeople(task, context);
  addCheckout(task, context);
  addPull(task, context);
  addCompare(task, context);
  addFollowUp(task, context);

  const actions = { ...taskApi, push: taskApi.retryPush };
  for (const name of ["start", "interrupt", "resume", "push"] as const) {
    task
      .command(`${name} <id>`)
      .description(actions[name].summary)
      .action((id: string) => show(actions[name], { task: id }, describeTask));
  }

  for (const name of ["sleep", "stop", "cancel"] as const) {
    task
      .command(`${name} <id>`)
      .description(taskApi[name].summary)
      .action(async (id: string) => {
        await server().call(taskApi[name], { task: id });
        const rests = name === "sleep" ? ["none", "stopped", "sleeping"] : ["none", "stopped"];
        const until = ({ sandbox }: Task) => rests.includes(sandbox.state);
        const after = await waitForTask(context, id, { everySeconds: 1, until });
        if (!until(after)) {
          throw new UserError(
            "not_stopped",
            `The sandbox is still ${describeSandbox(after.sandbox)}. ${after.needs?.text ?? ""}`,
          );
        }
        output.result(after, describeTask);
      });
  }

  addVolume(task, context);
  addRewind(task, context);

  task
    .command("delete <id>")
    .description(taskApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (id: string, options: { yes?: boolean }) => {
      const found = await server().call(taskApi.show, { task: id });
      const backlog = found.trial ? [] : await allTasks(server(), { project: found.projectId, stage: "backlog" });
      const warning = [describeLostPushes(found.pushes), describeLostVolumes([found]), describeWaiters(found, backlog)]
        .filter(Boolean)
        .join(" ");
      await confirm(`delete task ${id} with its thread, sandbox and uncommitted work`, options, warning);
      await show(taskApi.remove, { task: id }, () => `Deleted task ${id}.`);
    });
}
