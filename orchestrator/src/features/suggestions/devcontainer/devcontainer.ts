import { Variable } from "@deskhand/protocol";
import { AGENT_HOME } from "@deskhand/protocol/link";
import { command, type Findings, inBoth, once, type Step } from "../reading/findings.ts";
import type { Folder } from "../reading/tree.ts";
import { at, entriesOf, isMap, keysOf, listOf, textOf } from "../reading/values.ts";
import { featureFault, keyFault } from "./unused.ts";

/** In the order in which the specification looks for them. */
export const DEVCONTAINER_FILES = [
  /^\.devcontainer\/devcontainer\.json$/,
  /^\.devcontainer\.json$/,
  /^\.devcontainer\/[^/]+\/devcontainer\.json$/,
];
const AT_CREATION = ["onCreateCommand", "updateContentCommand", "postCreateCommand"];
const AT_START = ["postStartCommand", "postAttachCommand"];
const PORTS = ["forwardPorts", "appPort"];
const VARIABLES = ["containerEnv", "remoteEnv"];
const USED = [...AT_CREATION, ...AT_START, ...PORTS, ...VARIABLES, "features", "portsAttributes", "name", "$schema"];

interface Source {
  config: unknown;
  from: string;
  unused(what: string, why: string): void;
  /** Fills in the specification's variables. */
  fill(text: string): string;
}

export function devcontainer(root: Folder): Findings | undefined {
  const [file, ...others] = DEVCONTAINER_FILES.flatMap((pattern) => root.names.filter((name) => pattern.test(name)));
  if (!file) return;
  for (const other of others) root.unused(other, "The file", `Only one is read, which is ${file}.`);
  const config = root.json(file);
  const source: Source = {
    config,
    from: root.from(file),
    unused: (what, why) => root.unused(file, what, why),
    fill: (text) => fill(text, root.repository),
  };

  for (const key of keysOf(config))
    if (!USED.includes(key)) source.unused(key, keyFault(key, textOf(at(config, key)), file));
  for (const feature of keysOf(at(config, "features"))) {
    const why = featureFault(feature, file);
    if (why) source.unused(`The feature ${feature}`, why);
  }
  const creation = AT_CREATION.flatMap((key) => commandsOf(source, key)).map((line) => once("~/.cache", line));
  const servers = AT_START.flatMap((key) => commandsOf(source, key));
  const step: Step = { folder: root, file, ...inBoth(creation), servers, inputs: [".devcontainer*"] };
  return { steps: [step], variables: variablesOf(source), ports: portsOf(source) };
}

function fill(text: string, repository: string): string {
  return text
    .replace(/\$\{(?:local|container)WorkspaceFolder\}/g, () => `${AGENT_HOME}/repos/${repository}`)
    .replace(/\$\{(?:local|container)WorkspaceFolderBasename\}/g, () => repository)
    .replace(/\$\{(?:localEnv|env):\w+:([^{}]*)\}/g, "$1")
    .replace(/\$\{containerEnv:(\w+)(?::[^{}]*)?\}/g, "$${$1}");
}

const OF_THE_HOST = /\$\{(localEnv:|env:|devcontainerId)/;
const HOST_FAULT = "It takes a value from the computer that opens the container.";

/** A text goes to a shell of its own, a list is a program's words, and an object holds several of either. */
function commandsOf({ config, unused, fill }: Source, key: string): string[] {
  const value = at(config, key);
  const named = entriesOf(value).map(([name, each]): [string, unknown] => [`${key}.${name}`, each]);
  return (isMap(value) ? named : [[key, value ?? ""] as const]).flatMap(([what, each]) => {
    const given = typeof each === "string" ? (each.trim() ? ["bash", "-c", each] : []) : each;
    if (!Array.isArray(given) || !given.every((word) => typeof word === "string" && !/[\0\r\p{Cs}]/u.test(word))) {
      unused(what, "A command is a text, or a list of texts.");
      return [];
    }
    const words = given.map(fill);
    if (words.some((word) => OF_THE_HOST.test(word))) unused(what, HOST_FAULT);
    // Through `env`, the first word is a program even if the shell has a keyword or a builtin of that name.
    else if (words.length > 0) return command(...(typeof each === "string" ? [] : ["env", "--"]), ...words);
    return [];
  });
}

function variablesOf({ config, from, unused, fill }: Source): NonNullable<Findings["variables"]> {
  const given = new Map(VARIABLES.flatMap((key) => entriesOf(at(config, key))));
  return [...given].flatMap(([name, raw]) => {
    const value = fill(["number", "boolean"].includes(typeof raw) ? String(raw) : textOf(raw));
    // A project's variable is filled in only where it adds to itself or builds a path.
    const references = [...textOf(raw).matchAll(/\$\{containerEnv:(\w+)[^{}]{0,200}\}(\/?)/g)];
    const isFilled = name.endsWith("PATH") || references.every(([, other, slash]) => other === name || slash);
    const what = `The variable ${name}`;
    if (typeof raw === "object") unused(what, "Its value is not a text.");
    else if (OF_THE_HOST.test(value)) unused(what, `${HOST_FAULT} Add it as a variable or a secret.`);
    else if (!isFilled) unused(what, "It is made from another variable. Export it in the startup script.");
    else if (Variable.safeParse({ name, value }).success && !/[\0\p{Cs}]/u.test(value)) return { name, value, from };
    else unused(what, "A name has only letters, digits and _, and a value is a text of up to 32,000 characters.");
    return [];
  });
}

function portsOf({ config, from, unused }: Source): NonNullable<Findings["ports"]> {
  const given = PORTS.flatMap((key) => listOf([at(config, key) ?? []].flat()));
  return given.flatMap((entry) => {
    const text = typeof entry === "number" ? String(entry) : textOf(entry);
    const port = Number(/^(?:(?:localhost|127\.0\.0\.1|\d+):)?(\d+)$/.exec(text)?.[1]);
    const label = textOf(at(config, "portsAttributes", text, "label"));
    if (port >= 1 && port <= 65_535) return { port, label, from };
    unused(`The port ${text}`, "It is not a port of the sandbox itself.");
    return [];
  });
}
