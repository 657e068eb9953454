import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";

/** npm, TypeScript and ESLint keep their compiled code under `/tmp`. In the home folder, it comes with an environment. */
export async function keepCompileCache(home: string): Promise<void> {
  const folder = join(home, ".cache/node-compile-cache");
  await mkdir(folder, { recursive: true });
  await symlink(folder, "/tmp/node-compile-cache");
}
