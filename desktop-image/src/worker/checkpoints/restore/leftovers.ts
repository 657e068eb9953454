import { appendFile, mkdir } from "node:fs/promises";
import type { Manifest } from "@deskhand/protocol/link";
import { raw, textOf } from "../../../shared/byte-strings.ts";
import { patternFor } from "../../workspace/project-files.ts";
import { asLines, git, linesOf, statOf } from "../common/paths.ts";

const MAX_NAMED = 10;

/** `a/b/c` gives `a/`, `a/b/` and `a/b/c`. */
const stepsTo = (path: string) => [...path.matchAll(/\/|(?<!\/)$/g)].map(({ index }) => path.slice(0, index + 1));

/**
 * What git ignored stays through a rewind, but the rule that ignored it may not. This has git go on ignoring it, so that
 * a folder of packages or a file of keys is not taken for work and committed.
 */
export async function hideLeftovers(home: string, manifest: Manifest, warn: (text: string) => void): Promise<void> {
  const inRepositories = manifest.repositories.flatMap(({ path, files }) =>
    files.map((file) => `${path}/${file.path}`),
  );
  const wanted = new Set([...inRepositories, ...manifest.files.map(({ path }) => path)].flatMap(stepsTo));
  for (const { path: folder, name } of manifest.repositories) {
    const root = `${home}/${folder}`;
    if (name === null || !statOf(`${root}/.git`)?.isDirectory()) continue;
    const untracked = async (...flags: string[]) =>
      linesOf(await git(root, ["ls-files", "-z", "--others", "--exclude-standard", ...flags]), "\0");
    const isWanted = (path: string) => wanted.has(`${folder}/${path}`);
    const strays = (await untracked()).filter((path) => !isWanted(path) && !/[\r\n]/.test(path));
    if (strays.length === 0) continue;

    const tops = new Set(await untracked("--directory"));
    /** The largest folder around it that holds nothing tracked and nothing wanted. */
    function widest(path: string): string {
      const steps = stepsTo(path);
      return steps.slice(steps.findIndex((step) => tops.has(step))).find((step) => !isWanted(step)) ?? path;
    }
    const hidden = [...new Set(strays.map(widest))];
    await mkdir(raw(`${root}/.git/info`), { recursive: true });
    await appendFile(raw(`${root}/.git/info/exclude`), raw(`\n${asLines(hidden.map(patternFor))}`));
    const names = hidden.slice(0, MAX_NAMED).map(textOf).join(", ") + (hidden.length > MAX_NAMED ? ", and more" : "");
    warn(`Ignored files stay in ~/${textOf(folder)}, and .git/info/exclude now keeps them ignored: ${names}`);
  }
}
