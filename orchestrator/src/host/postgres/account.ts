import { mkdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Command, isRoot, run } from "../programs/command.ts";

/** Postgres refuses to run as root, so root runs it as this system user. */
const ACCOUNT = "deskhand-postgres";

export interface Account {
  uid: number;
  gid: number;
}

/** Undefined when Postgres can run as the present user. */
export async function ensureAccount(): Promise<Account | undefined> {
  if (!isRoot()) return undefined;
  const lookUp = async (name: string): Promise<Account> => {
    const [, , uid, gid] = (await run(["getent", "passwd", name])).split(":");
    return { uid: Number(uid), gid: Number(gid) };
  };
  const create = (): Promise<unknown> =>
    run(["useradd", "--system", "--user-group", "--home-dir", "/nonexistent", "--shell", "/bin/false", ACCOUNT]);
  // If it cannot be made, another process may just have made it; failing that, /etc is read-only.
  return lookUp(ACCOUNT).catch(async () => {
    await create().catch(() => {});
    return lookUp(ACCOUNT).catch(() => lookUp("nobody"));
  });
}

/**
 * The account may be shut out of a folder above the data or the programs (root's home, say), and the user's
 * permissions are not ours to loosen. So, in a mount namespace that only Postgres sees, the data is mounted at an
 * open path. The programs know their own path, so they are mounted back there, inside a cover over the closed folder.
 */
const MOUNTS = `set -e; umask 022
data=$1 programs=$2 closed=$3 stage=$4; shift 4
mount --bind "$data" "$stage/data"
if [ -n "$closed" ]; then
  mount --bind "$programs" "$stage/programs"
  mount -t tmpfs -o mode=755 none "$closed"
  mkdir -p "$programs"
  mount --bind "$stage/programs" "$programs"
fi
exec "$@"`;

export interface Places {
  account: Account | undefined;
  programs: string;
  data: string;
  /** An open folder for mount points. */
  stage: string;
}

/** The command that runs one of Postgres's programs on a data folder, as the account. */
export async function postgresCommand(places: Places, program: string, args: string[]): Promise<Command> {
  const { account, programs, data, stage } = places;
  const path = join(programs, "bin", program);
  if (!account) return [path, "-D", data, ...args];

  const asAccount = ["setpriv", `--reuid=${account.uid}`, `--regid=${account.gid}`, "--clear-groups", path] as const;
  const closed = await outermostClosed(programs);
  // Postgres cuts paths at 1,024 bytes, and initdb passes this one through a shell.
  const isPlain = /^[\w/.-]{1,500}$/.test(data);
  if (isPlain && !closed && !(await outermostClosed(data))) return [...asAccount, "-D", data, ...args];

  for (const name of ["data", "programs"]) await mkdir(join(stage, name), { recursive: true });
  return [
    "unshare",
    ...["--mount", "--propagation", "slave", "sh", "-c", MOUNTS, "sh", data, programs, closed ?? "", stage],
    ...[...asAccount, "-D", join(stage, "data"), ...args],
  ];
}

async function outermostClosed(path: string): Promise<string | undefined> {
  const parent = dirname(path);
  if (parent === path) return undefined;
  return (await outermostClosed(parent)) ?? ((await stat(parent)).mode & 0o001 ? undefined : parent);
}
