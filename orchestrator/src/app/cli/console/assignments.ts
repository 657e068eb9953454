import { defaultProjectSettings, NetworkMode, type OpinionSettings, type ProjectSettings } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import { readText } from "../../client/input.ts";

type Change = Partial<ProjectSettings>;
type Setter = (value: string, key: string, current: ProjectSettings) => Change;

function bad(key: string, expected: string): never {
  throw new UserError("bad_value", `${key} takes ${expected}.`);
}

const number = (value: string, key: string) => (/^-?\d+(\.\d+)?$/.test(value) ? Number(value) : bad(key, "a number"));
const flag = (value: string, key: string) => value === "true" || (value !== "false" && bad(key, "true or false"));
const list = (value: string) => value.split(",").flatMap((item) => item.trim() || []);
const limit =
  (stage: keyof ProjectSettings["wipLimits"]): Setter =>
  (value, key, { wipLimits }) => ({ wipLimits: { ...wipLimits, [stage]: value ? number(value, key) : null } });
const opinion =
  (name: keyof OpinionSettings, read: (value: string, key: string) => unknown = String): Setter =>
  (value, key, { secondOpinion }) => ({
    secondOpinion: { ...secondOpinion, [name]: value ? read(value, key) : defaultProjectSettings.secondOpinion[name] },
  });

const setters: Record<string, Setter> = {
  description: (description) => ({ description }),
  guidelines: (guidelines) => ({ guidelines }),
  technologies: (value) => ({ technologies: list(value) }),
  agent: (agent) => ({ agent }),
  "agent-command": (agentCommand) => ({ agentCommand }),
  permissions: (value, key) => ({ permissions: value === "free" || value === "ask" ? value : bad(key, "free or ask") }),
  provider: (value) => ({ provider: value || null }),
  model: (value) => ({ model: value || null }),
  "hosted-tools": (value, key) => ({ hostedTools: flag(value, key) }),
  "budget.tokens": (value, key) => ({ budgetTokens: value ? number(value, key) : null }),
  "budget.cost": (value, key) => ({ budgetCost: value ? number(value, key) : null }),
  resolution(value, key) {
    const [, width, height] = /^(\d+)x(\d+)$/.exec(value) ?? bad(key, "a size such as 1600x1000");
    return { resolution: { width: Number(width), height: Number(height) } };
  },
  "idle-minutes": (value, key) => ({ idleMinutes: number(value, key) }),
  cpus: (value, key) => ({ cpus: number(value, key) }),
  "memory-mb": (value, key) => ({ memoryMb: number(value, key) }),
  "disk-mb": (value, key) => ({ diskMb: number(value, key) }),
  profile: (value, key) => ({
    profile: value === "nested" || value === "strict" ? value : bad(key, "nested or strict"),
  }),
  record: (value, key) => ({ record: flag(value, key) }),
  "limit.planning": limit("planning"),
  "limit.implementation": limit("implementation"),
  "limit.review": limit("review"),
  "auto-start": (value, key) => ({ autoStart: flag(value, key) }),
  "opinion.always": opinion("always", flag),
  "opinion.agent": opinion("agent"),
  "opinion.provider": opinion("provider"),
  "opinion.model": opinion("model"),
  "opinion.instructions": opinion("instructions"),
  "opinion.minutes": opinion("minutes", number),
  "require-approval": (value, key) => ({ requireApproval: flag(value, key) }),
  "branch-pattern": (value) => ({ branchPattern: value || defaultProjectSettings.branchPattern }),
  "continue-branches": (value) => ({ continueBranches: list(value) }),
  specs: (value, key) => ({
    specs: value === "upstream" || value === "deskhand" ? value : bad(key, "upstream or deskhand"),
  }),
  network: (value, key) => ({ networkMode: NetworkMode.safeParse(value).data ?? bad(key, "ask, allowlist or open") }),
  "allow-registries": (value, key) => ({ allowRegistries: flag(value, key) }),
  "allowed-hosts": (value) => ({ allowedHosts: list(value) }),
  "startup-hold-seconds": (value, key) => ({ startupHoldSeconds: number(value, key) }),
  prepare: (value, key) => ({ prepare: flag(value, key) }),
  "check-rounds": (value, key) => ({ checkRounds: number(value, key) }),
  "check-minutes": (value, key) => ({ checkMinutes: number(value, key) }),
  "check-secrets": (value, key) => ({ checkSecrets: flag(value, key) }),
};

export const settingKeys = ["name", ...Object.keys(setters), "check.NAME", "variable.NAME", "file.PATH"];

function setterOf(key: string): Setter {
  const [, kind, name = ""] = /^(check|variable|file)\.(.+)$/.exec(key) ?? [];
  if (kind === "check") {
    return (command, _, { checks }) => {
      // A check that is changed keeps its place in the order.
      const all = new Map([...checks, { name, command }].map((check) => [check.name, check]));
      return { checks: [...all.values()].filter((check) => check.command !== "") };
    };
  }
  if (kind === "variable") {
    return (value, _, { variables }) => ({
      variables: [...variables.filter((each) => each.name !== name), ...(value ? [{ name, value }] : [])],
    });
  }
  if (kind === "file") {
    return (content, _, { files }) => ({
      files: [...files.filter((each) => each.path !== name), ...(content ? [{ path: name, content }] : [])],
    });
  }
  const setter = Object.hasOwn(setters, key) ? setters[key] : undefined;
  if (!setter) throw new UserError("bad_key", `There is no setting "${key}". Use one of: ${settingKeys.join(", ")}.`);
  return setter;
}

/** Reads `KEY=VALUE` arguments. An empty value clears a setting, and `KEY@=FILE` takes the value from a file. */
export async function readAssignments(
  assignments: string[],
  current: ProjectSettings,
): Promise<{ name?: string; settings: Change }> {
  let name: string | undefined;
  const settings: Change = {};
  for (const assignment of assignments) {
    const [, key, fromFile, given = ""] = /^([^=]+?)(@?)=(.*)$/s.exec(assignment) ?? [];
    if (!key) throw new UserError("usage", "Write each setting as KEY=VALUE, such as cpus=4.");
    const text = fromFile ? await readText(given) : given;
    const value = fromFile && !key.startsWith("file.") ? text.replace(/\n$/, "") : text;
    if (key === "name") name = value;
    else Object.assign(settings, setterOf(key)(value, key, { ...current, ...settings }));
  }
  return { name, settings };
}
