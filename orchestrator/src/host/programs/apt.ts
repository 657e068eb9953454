import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

export interface AptSource {
  uri: string;
  suites: string[];
}

/** The classic format: `deb [options] URI SUITE COMPONENT…`. */
export function parseList(text: string): AptSource[] {
  return text.split("\n").flatMap((line) => {
    const [, uri, suite] = /^\s*deb\s+(?:\[[^\]]*\]\s*)?(\S+)\s+(\S+)/.exec(line.replace(/#.*/, "")) ?? [];
    return uri && suite ? [{ uri, suites: [suite] }] : [];
  });
}

/** The deb822 format: paragraphs of fields, which may be folded over lines. */
export function parseSources(text: string): AptSource[] {
  const paragraphs = text.replace(/^#.*\r?\n?/gm, "").split(/\n\s*\n/);
  return paragraphs.flatMap((paragraph) => {
    const unfolded = paragraph.replace(/\n[ \t]+/g, " ");
    const field = (name: string): string[] =>
      new RegExp(`^${name}:(.*)`, "im").exec(unfolded)?.[1]?.match(/\S+/g) ?? [];
    if (!field("Types").includes("deb") || /^(no|false)$/i.test(field("Enabled").join())) return [];
    return field("URIs").map((uri) => ({ uri, suites: field("Suites") }));
  });
}

/** Every source that the machine's apt would use. `etc` is its `/etc`. */
export async function readAptSources(etc: string): Promise<AptSource[]> {
  const parts = join(etc, "apt", "sources.list.d");
  const names = await readdir(parts).catch(() => []);
  const files = [join(etc, "apt", "sources.list"), ...names.sort().map((name) => join(parts, name))];
  const sources: AptSource[] = [];
  for (const file of files) {
    if (file.endsWith(".list")) sources.push(...parseList(await readIfThere(file)));
    if (file.endsWith(".sources")) sources.push(...parseSources(await readIfThere(file)));
  }
  return (await Promise.all(sources.map(expandMirrors))).flat();
}

/** Debian's cloud images name a file that lists the mirrors. */
async function expandMirrors({ uri, suites }: AptSource): Promise<AptSource[]> {
  const file = /^mirror\+file:\/*(\/.*)/.exec(uri)?.[1];
  const uris = file ? ((await readIfThere(file)).match(/^[^#\s]+/gm) ?? []) : [uri];
  return uris.map((mirror) => ({ uri: mirror, suites }));
}

/** Which sources are Debian's own archives. Another system's are of no use to a sandbox. */
export async function findDebian(etc: string, sources: AptSource[]): Promise<{ main?: string; security?: string }> {
  const release = await readIfThere(join(etc, "os-release"));
  if (!/^ID="?debian"?$/m.test(release)) return {};
  const codename = /^VERSION_CODENAME="?(\w+)/m.exec(release)?.[1] ?? "stable";
  const serving = (suffix: string) =>
    sources.find(({ suites }) => [codename, "stable", "testing"].some((name) => suites.includes(name + suffix)))?.uri;
  // Vendors' repositories borrow Debian's codename, but have no updates suite.
  return { main: serving("-updates") ?? serving(""), security: serving("-security") };
}

export function readIfThere(file: string): Promise<string> {
  return readFile(file, "utf8").catch(() => "");
}
