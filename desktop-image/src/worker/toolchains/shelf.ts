import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Tool } from "@deskhand/protocol/toolchains";
import { catalogue } from "./catalogue.ts";

/** Hidden, so no checkpoint takes it. It holds a folder for each release, and `bin` with links to those in use. */
export const rootOf = (home: string): string => join(home, ".toolchains");

/** Waits until its link leads elsewhere, and then runs what is there. */
const STAND_IN = "/opt/desk/libexec/await-toolchain";
const IMAGE_PATH = ["/usr/local/bin", "/usr/bin"];
/** Written last. It lists the ranges that this release was installed in place of. */
const COMPLETE = ".complete";

/** The same whatever a project names, so that a program started earlier finds what is installed later. */
export function pathWithToolchains(home: string, imagePath: string): string {
  const own = join(home, ".local/bin");
  // What a project installs for itself wins, as rustup does, which leaves its folder where it finds it on PATH.
  const ahead = [own, join(home, ".cargo/bin"), join(home, "go/bin"), join(rootOf(home), "bin")];
  // Scripts that pip installs lie beside the project's Python.
  const behind = [join(rootOf(home), "python/bin"), join(rootOf(home), "java/bin")];
  return [...ahead, ...imagePath.split(":").filter((folder) => folder !== own), ...behind].join(":");
}

export interface Release {
  version: string;
  replaces: string[];
}

export function releasesOf(home: string, tool: Tool): Release[] {
  const root = rootOf(home);
  return (existsSync(root) ? readdirSync(root) : []).flatMap((name) => {
    const mark = join(root, name, COMPLETE);
    if (!name.startsWith(`${tool}-`) || !existsSync(mark)) return [];
    return { version: name.slice(tool.length + 1), replaces: readFileSync(mark, "utf8").split("\n").filter(Boolean) };
  });
}

/** Has `install` fill the release's folder, unless that has been done. */
export async function addRelease(
  { home, tool, version, replaces }: Release & { home: string; tool: Tool },
  install: (folder: string) => Promise<unknown>,
): Promise<void> {
  const folder = join(rootOf(home), `${tool}-${version}`);
  const present = releasesOf(home, tool).find((release) => release.version === version);
  if (!present) {
    const clear = () => rm(folder, { recursive: true, force: true });
    await clear();
    await install(folder).catch((error) => clear().then(() => Promise.reject(error)));
    await mkdir(folder, { recursive: true });
  }
  await writeFile(join(folder, COMPLETE), [...(present?.replaces ?? []), ...replaces].join("\n"));
}

/** A release on the shelf, or else whether one is on its way. */
export type InUse = { version: string } | "arriving" | "none";

export function linkPrograms(home: string, tools: Map<Tool, InUse>): void {
  const root = rootOf(home);
  const bin = join(root, "bin");
  if (tools.size === 0 && !existsSync(bin)) return;
  mkdirSync(bin, { recursive: true });
  const links = new Map<string, string | undefined>();
  for (const [tool, { programs }] of Object.entries(catalogue)) {
    const use = tools.get(tool as Tool) ?? "none";
    const folder = typeof use === "object" ? join(root, `${tool}-${use.version}`) : undefined;
    links.set(join(root, tool), folder);
    for (const name of programs) {
      const path = join(bin, name);
      const own = use === "arriving" ? STAND_IN : folder && join(folder, "bin", name);
      links.set(path, own && existsSync(own) ? own : links.get(path));
    }
  }
  for (const [path, target] of links) link(path, target);
}

function link(path: string, wanted: string | undefined): void {
  const present = targetOf(path);
  // A shell remembers where it found a program, so a link that was there leads on to the image's.
  const inImage = () => IMAGE_PATH.map((folder) => join(folder, basename(path))).find(existsSync);
  const target = wanted ?? (present && path.includes("/bin/") ? inImage() : undefined);
  if (target === present) return;
  rmSync(target ? `${path}.new` : path, { force: true });
  if (!target) return;
  symlinkSync(target, `${path}.new`);
  renameSync(`${path}.new`, path);
}

function targetOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
