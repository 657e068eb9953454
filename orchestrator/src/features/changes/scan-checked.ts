import type { Range } from "./diff.ts";
import type { Objects } from "./objects.ts";
import { contentsOf, type Versions } from "./versions.ts";
import { type Checked, changedByChecks, manifestsOf, type Read } from "./warnings/checked.ts";
import { type Finding, textOf } from "./warnings/edit.ts";

const MAX_BYTES = 256 * 1024;

/** Changes to what the project's checks run. An unchanged manifest is read too, since it may name a changed file. */
export async function scanChecked(
  objects: Objects,
  range: Range,
  files: Versions[],
  checked: Checked,
): Promise<Finding[]> {
  const manifests = manifestsOf(checked);
  if (manifests.length === 0) return [];

  async function readerAt(commit: string): Promise<Read> {
    const listing = await objects.run(["--literal-pathspecs", "ls-tree", "-z", "--long", commit, "--", ...manifests]);
    const ids = new Map<string, string>();
    for (const entry of listing.split("\0")) {
      const [, id, size, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(entry) ?? [];
      if (id && path && Number(size) <= MAX_BYTES) ids.set(path, id);
    }
    const contents = await contentsOf(objects, [...ids.values()]);
    return (path) => {
      const bytes = contents.get(ids.get(path) ?? null);
      return bytes ? textOf(bytes) : null;
    };
  }

  const paths = files.flatMap(({ path, oldPath }) => [path, oldPath]);
  return changedByChecks(checked, paths, await readerAt(range.from), await readerAt(range.to));
}
