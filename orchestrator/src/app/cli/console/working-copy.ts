import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Checkout, RepositoryCheckout } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import { run } from "../../../host/programs/command.ts";
import { fileError } from "../../client/input.ts";

export type Placed = RepositoryCheckout & { folder: string };
type Download = (wanted: RepositoryCheckout) => Promise<AsyncIterable<Uint8Array> | Iterable<Uint8Array>>;

/** One repository goes in the folder itself, and several each in a folder of its own. A failure leaves nothing. */
export async function checkOut({ branch, repositories }: Checkout, top: string, download: Download): Promise<Placed[]> {
  const made = await mkdir(top, { recursive: true }).catch((error) => Promise.reject(fileError("write", top, error)));
  await assertEmpty(top);
  const draft = await mkdtemp(join(top, ".deskhand-"));
  const within = ({ repository }: RepositoryCheckout) => (repositories.length > 1 ? repository : "");
  try {
    for (const one of repositories) await clone(join(draft, within(one)), branch, one, download);
    await assertEmpty(top, 1);
    for (const name of await readdir(draft, "buffer")) await rename(inside(draft, name), inside(top, name));
  } finally {
    await rm(draft, { recursive: true, force: true });
    if (made && (await readdir(top)).length === 0) await rm(top, { recursive: true });
  }
  return repositories.map((one) => ({ ...one, folder: join(top, within(one)) }));
}

/** A name need not be UTF-8. */
const inside = (folder: string, name: Buffer) => Buffer.concat([Buffer.from(`${folder}/`), name]);

async function assertEmpty(folder: string, butFor = 0): Promise<void> {
  if ((await readdir(folder)).length > butFor) {
    throw new UserError("not_empty", `${folder} is not empty, and nothing is overwritten. Name a new or empty folder.`);
  }
}

async function clone(folder: string, branch: string, wanted: RepositoryCheckout, download: Download): Promise<void> {
  const { url, baseBranch, base, head, uncommitted } = wanted;
  // A task's files must not make this machine contact anything, as the address in an `.lfsconfig` would.
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, GIT_LFS_SKIP_SMUDGE: "1" };
  const git = (...args: string[]) => run(["git", ...args], { cwd: folder, env });
  const format = (base ?? head ?? uncommitted)?.length === 64 ? "sha256" : "sha1";
  await mkdir(folder, { recursive: true });
  await git("init", "--quiet", `--object-format=${format}`, `--initial-branch=${branch}`);
  await git("remote", "add", "--", "origin", url);
  await git("config", `branch.${branch}.remote`, "origin");
  await git("config", `branch.${branch}.merge`, `refs/heads/${branch}`);

  const pack = join(folder, ".git/objects/pack/pack-deskhand.pack");
  await writeFile(pack, await download(wanted));
  await git("index-pack", pack);
  if (base) await git("update-ref", `refs/remotes/origin/${baseBranch}`, base);
  if (head) await git("update-ref", "HEAD", head);
  const files = uncommitted ?? head;
  if (files) await git("read-tree", "--reset", "-u", files);
  // The index goes back to the branch, so that what was uncommitted is uncommitted here too.
  if (uncommitted) await git("reset", "--quiet");
}
