import { parse as parseToml } from "smol-toml";
import { at, textAt } from "./values.ts";
import { mention, satisfies } from "./versions.ts";
import type { Mention } from "./wanted.ts";

/** Version managers' names for a tool, where they differ from ours. */
const ALIASES = new Map(Object.entries({ nodejs: "node", golang: "go" }));
/** From the first number of `lockfileVersion` to the pnpm that writes it. */
const PNPM_OF_LOCKFILE = new Map(Object.entries({ 5: "7", 6: "8", 9: "9 || 10" }));

function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => line.replace(/#.*/, "").trim() || []);
}

const ifNamed = (tool: string, version: string | undefined): Mention[] => (version ? [mention(tool, version)] : []);
const implied = (tool: string, range = "*"): Mention[] => [{ tool, version: "", range }];

export const needs = (tool: string) => (): Mention[] => implied(tool);

export const readVersionFile =
  (tool: string) =>
  (text: string): Mention[] =>
    ifNamed(tool, linesOf(text)[0]);

/** A tool's further versions are fallbacks. */
export function readToolVersions(text: string): Mention[] {
  return linesOf(text).flatMap((line) => {
    const [name = "", version = ""] = line.split(/\s+/);
    if (!/^[\w.-]{1,40}$/.test(name)) return [];
    return mention(ALIASES.get(name) ?? name, version.replace(/^latest:/, ""));
  });
}

export function readPackageJson(text: string): Mention[] {
  const manifest: unknown = JSON.parse(text);
  const [, manager, version] = /^(npm|pnpm|yarn)@([^+]+)/.exec(textAt(manifest, "packageManager") ?? "") ?? [];
  return [
    ...(manager ? ifNamed(manager, version) : []),
    ...ifNamed("node", textAt(manifest, "volta", "node") ?? textAt(manifest, "engines", "node")),
  ];
}

export function readPnpmLock(text: string): Mention[] {
  return implied("pnpm", PNPM_OF_LOCKFILE.get(/^lockfileVersion: *['"]?(\d+)/m.exec(text)?.[1] ?? ""));
}

export function readYarnLock(text: string): Mention[] {
  const format = /^__metadata:\s+version: (\d+)/m.exec(text)?.[1];
  return implied("yarn", format === undefined ? "1" : Number(format) < 7 ? "3" : "4");
}

export function readPyproject(text: string): Mention[] {
  const project = parseToml(text);
  const [uv, poetry] = [at(project, "tool", "uv"), at(project, "tool", "poetry")];
  return [
    ...ifNamed("python", textAt(project, "project", "requires-python") ?? textAt(poetry, "dependencies", "python")),
    ...(uv ? [mention("uv", textAt(uv, "required-version") ?? "")] : []),
    ...(poetry ? [mention("poetry", textAt(poetry, "requires-poetry") ?? "")] : []),
  ];
}

/** Both lines give a least version. Before 1.21 that was only advice, and any later Go is the better choice. */
export function readGoMod(text: string): Mention[] {
  const line =
    /^[ \t]*toolchain[ \t]+go(\d+\.\d+(?:\.\d+)?)/m.exec(text) ?? /^[ \t]*go[ \t]+(\d+\.\d+(?:\.\d+)?)/m.exec(text);
  const version = line?.[1];
  if (!version) return implied("go");
  const { range } = mention("go", `${satisfies(version, "<1.21") ? ">=" : "~"}${version}`);
  return [{ ...mention("go", version), range }];
}

/** The file without `.toml` may be either that or one word. */
export function readRustToolchain(text: string): Mention[] {
  const channel = /^[ \t]*\[/m.test(text) ? textAt(parseToml(text), "toolchain", "channel") : linesOf(text)[0];
  return [mention("rust", channel ?? "")];
}

export function readCargoToml(text: string): Mention[] {
  const manifest = parseToml(text);
  const least = textAt(manifest, "package", "rust-version") ?? textAt(manifest, "workspace", "package", "rust-version");
  return [mention("rust", least ? `>=${least}` : "")];
}
