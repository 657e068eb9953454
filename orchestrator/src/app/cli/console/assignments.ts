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
const either =
  <const T extends string>(one: T, other: T) =>
  (value: string, key: string) =>
    [one, other].find((each) => each === value) ?? bad(key, `${one} or ${other}`);
const networkMode = (value: string, key: string) =>
  NetworkMode.safeParse(value).data ?? bad(key, "ask, allowlist or open");

function size(value: string, key: string) {
  const [, width, height] = /^(\d+)x(\d+)$/.exec(value) ?? bad(key, "a size such as 1600x1000");
  return { width: Number(width), height: Number(height) };
}

const plain =
  <K extends keyof ProjectSettings>(name: K, read: (value: string, key: string) => ProjectSettings[K]): Setter =>
  (value, key) => ({ [name]: value ? read(value, key) : defaultProjectSettings[name] });
const limit =
  (stage: keyof ProjectSettings["wipLimits"]): Setter =>
  (value, key, { wipLimits }) => ({ wipLimits: { ...wipLimits, [stage]: value ? number(value, key) : null } });
const opinion =
  (name: keyof OpinionSettings, read: (value: string, key: string) => unknown = String): Setter =>
  (value, key, { secondOpinion }) => ({
    secondOpinion: { ...secondOpinion, [name]: value ? read(value, key) : defaultProjectSettings.secondOpinion[name] },
  });

const setters: Record<string, Setter> = {
  description: plain("description", String),
  guidelines: plain("guidelines", String),
  technologies: plain("technologies", list),
  agent: plain("agent", String),
  "agent-command": plain("agentCommand", String),
  permissions: plain("permissions", either("free", "ask")),
  provider: plain("provider", String),
  model: plain("model", String),
  "hosted-tools": plain("hostedTools", flag),
  "budget.tokens": plain("budgetTokens", number),
  "budget.cost": plain("budgetCost", number),
  resolution: plain("resolution", size),
  "idle-minutes": plain("idleMinutes", number),
  cpus: plain("cpus", number),
  "memory-mb": plain("memoryMb", number),
  "disk-mb": plain("diskMb", number),
  profile: plain("profile", either("nested", "strict")),
  record: plain("record", flag),
  "limit.planning": limit("planning"),
  "limit.implementation": limit("implementation"),
  "limit.review": limit("review"),
  "auto-start": plain("autoStart", flag),
  "opinion.always": opinion("always", flag),
  "opinion.agent": opinion("agent"),
  "opinion.provider": opinion("provider"),
  "opinion.model": opinion("model"),
  "opinion.instructions": opinion("instructions"),
  "opinion.minutes": opinion("minutes", number),
  "require-approval": plain("requireApproval", flag),
  "branch-pattern": plain("branchPattern", String),
  "continue-branches": plain("continueBranches", list),
  specs: plain("specs", either("upstream", "deskhand")),
  network: plain("networkMode", networkMode),
  "allow-registries": plain("allowRegistries", flag),
  "allowed-hosts": plain("allowedHosts", list),
  "startup-hold-seconds": plain("startupHoldSeconds", number),
  prepare: plain("prepare", flag),
  "check-rounds": plain("checkRounds", number),
  "check-minutes": plain("checkMinutes", number),
  "check-secrets": plain("checkSecrets", flag),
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

/** Reads `KEY=VALUE` arguments. An empty value restores the default, and `KEY@=FILE` takes the value from a file. */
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
