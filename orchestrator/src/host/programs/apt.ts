import { join } from "node:path";
import { run } from "./command.ts";
import { readToolSettings } from "./files.ts";

export interface AptSource {
  uri: string;
  suite: string;
}

/** Every source that the machine's apt would use, by its own account. With no apt there are none. `etc` is its `/etc`. */
export async function readAptSources(etc: string): Promise<AptSource[]> {
  const asked = ["--no-release-info", "--format=$(RELEASE) $(REPO_URI)", "Created-By: Packages"];
  const listing = await run(["apt-get", "indextargets", `-oDir::Etc=${join(etc, "apt")}`, ...asked]).catch(() => "");
  // Apt ends each address with a slash, and prints its path decoded.
  const sources = [...listing.matchAll(/^(\S+) (.+)\/$/gm)].map(([, suite = "", uri = ""]) => ({ suite, uri }));
  const expanded = (await Promise.all(sources.map(expandMirrors))).flat();
  return expanded.map(({ suite, uri }) => ({ suite, uri: uri.replaceAll(" ", "%20") }));
}

/** Debian's cloud images name a file that lists the mirrors. */
async function expandMirrors({ uri, suite }: AptSource): Promise<AptSource[]> {
  const file = /^mirror\+file:\/*(\/.*)/.exec(uri)?.[1];
  const uris = file ? ((await readToolSettings(file)).match(/^[^#\s]+/gm) ?? []) : [uri];
  return uris.map((mirror) => ({ uri: mirror, suite }));
}

/** Which sources are Debian's own archives. Another system's are of no use to a sandbox. */
export async function findDebian(etc: string, sources: AptSource[]): Promise<{ main?: string; security?: string }> {
  const release = await readToolSettings(join(etc, "os-release"));
  if (!/^ID="?debian"?$/m.test(release)) return {};
  const codename = /^VERSION_CODENAME="?(\w+)/m.exec(release)?.[1] ?? "stable";
  const serving = (suffix: string) =>
    sources.find(({ suite }) => [codename, "stable", "testing"].some((name) => suite === name + suffix))?.uri;
  // Vendors' repositories borrow Debian's codename, but have no updates suite.
  return { main: serving("-updates") ?? serving(""), security: serving("-security") };
}

/** How this machine's apt reaches and judges its mirrors, as lines of apt.conf. */
export async function readAptOptions(): Promise<string[]> {
  const wanted = /^Acquire::(https?::(Proxy|CaInfo)\S*|Check-Valid-Until|Check-Date) ".+";$/i;
  return (await run(["apt-config", "dump", "Acquire"])).split("\n").filter((line) => wanted.test(line));
}
