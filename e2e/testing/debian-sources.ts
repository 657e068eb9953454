import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findDebian, readAptSources } from "../../orchestrator/src/host/programs/apt.ts";
import { run } from "../../orchestrator/src/host/programs/command.ts";
import { makeUpstream, type Upstream } from "./upstream.ts";

/** A stable release, so its projects stay as they are. */
const SUITE = "trixie";
const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

/** A repository of what a project's authors released, as Debian's source package of this name holds it. */
export async function upstreamFromDebian(name: string, folder: string): Promise<Upstream> {
  const { main } = await findDebian("/etc", await readAptSources("/etc"));
  if (!main) throw new Error("This test takes projects from the machine's Debian mirror, and the machine has none.");
  const [lists, tree] = [join(folder, "lists"), join(folder, "tree")];
  for (const path of [join(lists, "partial"), tree]) mkdirSync(path, { recursive: true });
  writeFileSync(join(folder, "sources.list"), `deb-src [signed-by=${KEYRING}] ${main} ${SUITE} main\n`);
  const own = {
    "Etc::SourceList": join(folder, "sources.list"),
    "Etc::SourceParts": "-",
    "State::Lists": lists,
    Cache: folder,
  };
  const options = Object.entries(own).flatMap(([setting, value]) => ["-o", `Dir::${setting}=${value}`]);
  await run(["apt-get", ...options, "update"]);
  await run(["apt-get", ...options, "source", "--download-only", name], { cwd: folder });
  const archive = readdirSync(folder).find((file) => /\.orig\.tar\.\w+$/.test(file)) ?? "";
  await run(["tar", "--extract", "--no-same-owner", "--strip-components=1", "--file", join(folder, archive)], {
    cwd: tree,
  });

  const upstream = makeUpstream(join(folder, `${name}.git`), {});
  const inTree = ["--work-tree", tree, "-c", "core.autocrlf=false"];
  upstream.git(...inTree, "add", "--all", "--force");
  upstream.git(...inTree, "commit", "--quiet", "--message", "The release");
  return upstream;
}
