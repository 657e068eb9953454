import { posix } from "node:path";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { parseYaml } from "../../../base/yaml.ts";

export interface TreeFile {
  executable: boolean;
  /** Only of the files that a suggestion reads. */
  text?: string;
  /** Why such a file has no text, or only its start. */
  unread?: string;
}

/** A repository's base branch, near its root. */
export interface Tree {
  repository: string;
  files: Map<string, TreeFile>;
  /** False for a repository with too many files to list. */
  whole: boolean;
}

/** One folder of a tree. Names are relative to it. A file that cannot be read is reported, and counts as empty. */
export interface Folder {
  /** Empty for the root. */
  path: string;
  repository: string;
  /** Everything below it. */
  names: string[];
  has(name: string): boolean;
  isExecutable(name: string): boolean;
  text(name: string): string;
  /** Even of a file that is too large to read whole. */
  start(name: string): string;
  json(name: string): unknown;
  toml(name: string): unknown;
  yaml(name: string): unknown;
  /** A file's name as a person is shown it. */
  from(name: string): string;
  unused(name: string, what: string, why: string): void;
  /** Nearest first. */
  parents: Folder[];
}

type Report = (unused: { what: string; why: string; from: string }) => void;

/** Every folder that has a file below it, parents first. `prefix` goes before the names that are shown. */
export function foldersOf({ repository, files }: Tree, prefix: string, report: Report): Folder[] {
  const below = new Map<string, string[]>([["", []]]);
  for (const file of [...files.keys()].sort()) {
    const parts = file.split("/");
    for (const depth of parts.keys()) {
      const path = parts.slice(0, depth).join("/");
      if (!below.has(path)) below.set(path, []);
      below.get(path)?.push(parts.slice(depth).join("/"));
    }
  }

  const folders = new Map<string, Folder>();
  for (const [path, names] of below) {
    const file = (name: string) => files.get(posix.join(path, name));
    const from = (name: string) => posix.join(prefix, path, name);
    const unused = (name: string, what: string, why: string) => report({ what, why, from: from(name) });
    const text = (name: string) => {
      const unread = file(name)?.unread;
      if (unread) unused(name, "The file's content", unread);
      return unread ? "" : (file(name)?.text ?? "");
    };
    const values = new Map<string, unknown>();
    const parsed = (parse: (text: string) => unknown) => (name: string) => {
      if (values.has(name)) return values.get(name);
      values.set(name, undefined);
      try {
        const content = text(name);
        if (content.trim()) values.set(name, parse(content));
      } catch (error) {
        unused(name, "The file's content", `It cannot be parsed: ${faultOf(error)}.`);
      }
      return values.get(name);
    };
    const parent = path ? folders.get(path.replace(/\/?[^/]*$/, "")) : undefined;
    folders.set(path, {
      path,
      repository,
      names,
      has: (name) => file(name) !== undefined,
      isExecutable: (name) => file(name)?.executable ?? false,
      text,
      start: (name) => file(name)?.text ?? "",
      json: parsed(parseJson),
      toml: parsed((text) => parseToml(text, { integersAsBigInt: "asNeeded" })),
      yaml: parsed((text) =>
        parseYaml(text, ({ line }) => new SyntaxError(`line ${line} is not valid YAML`)).documents[0]?.toJS(),
      ),
      from,
      unused,
      parents: parent ? [parent, ...parent.parents] : [],
    });
  }
  return [...folders.values()].sort((one, other) => one.parents.length - other.parents.length);
}

function parseJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  throw new SyntaxError(`${words.toLowerCase()} on line ${text.slice(0, first.offset).split("\n").length}`);
}

function faultOf(error: unknown): string {
  if (error instanceof TomlError) return `line ${error.line} is not valid TOML`;
  return error instanceof SyntaxError ? error.message : "it is nested too deeply";
}
