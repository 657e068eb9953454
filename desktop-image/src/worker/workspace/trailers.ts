import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Checkout } from "./checkout.ts";

/** It reads the trailers from git's settings, so that no name is ever part of a script. */
const HOOK = `#!/bin/sh
# Deskhand's: names who asked for this commit, and the task. A picked commit keeps its message, and an empty one stays empty.
git rev-parse --quiet --verify CHERRY_PICK_HEAD >/dev/null && exit
if [ "$2" = message ]; then grep -q . "$1"; else git stripspace --strip-comments <"$1" | grep -q .; fi || exit 0
[ -z "$(tail -c 1 "$1")" ] || echo >>"$1"
git config --get-all deskhand.trailer | while IFS= read -r trailer; do
  git interpret-trailers --in-place --no-divider --if-exists addIfDifferent --trailer "$trailer" "$1"
done
`;

/** A hook that the project has put there stays. */
export async function addTrailerHook(checkout: Checkout): Promise<void> {
  const hooks = join(await checkout.gitFolder(), "hooks");
  const file = join(hooks, "prepare-commit-msg");
  if (existsSync(file)) return;
  await mkdir(hooks, { recursive: true });
  await writeFile(file, HOOK, { mode: 0o755 });
}
