import { constants, existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { eventually } from "../../base/patience.ts";
import { run, SYSTEM_PATH } from "../programs/command.ts";
import { logTail } from "../programs/daemon.ts";
import { asRoot } from "../programs/privileges.ts";
import { findProcess, livePid } from "../programs/processes.ts";
import { shortHash } from "../programs/run-folder.ts";
import { inspectEngine } from "../runtime/docker/engine-info.ts";

/** The programs that the private engine needs, and their Debian packages. */
export const ENGINE_PROGRAMS = { dockerd: "docker.io", iptables: "iptables", ip: "iproute2" };

export const START_PURPOSE = "start a private Docker engine";
const START_TIMEOUT_MS = 180_000;

/**
 * The engine gets a network namespace of its own, so the host's firewall and routes are untouched.
 * No engine is running when this is, so its namespace, pids and socket are leftovers of a kill or a reboot.
 * Beside it waits a shell that stops it when a pipe is opened, so that stopping it asks for no password.
 */
const START = `set -e; umask 022
name=$1 run=$2 folder=$3 uid=$4 gid=$5
ip netns delete "$name" 2> /dev/null || rm -f "/run/netns/$name"
ip netns add "$name"
ip -netns "$name" link set lo up
install -d -m 755 "$(dirname "$run")"
install -d -m 700 -o "$uid" "$run"
rm -f "$run/docker.pid" "$run/docker.sock" "$run/exec/containerd/containerd.pid" "$run/stop"
mkfifo -m 600 "$run/stop" && chown "$uid" "$run/stop"
echo '{}' > "$run/daemon.json"
(
  exec 3>&1 >> "$folder/dockerd.log" 2>&1 < /dev/null; set +e
  nsenter --net="/run/netns/$name" dockerd --config-file "$run/daemon.json" --log-level warn \\
    --data-root "$folder/data" --exec-root "$run/exec" --pidfile "$run/docker.pid" \\
    --containerd-namespace "$name" --host "unix://$run/docker.sock" --group "$gid" 3>&- &
  engine=$!
  echo $engine >&3; exec 3>&-
  # The namespace lasts for as long as the engine is in it; this removes only its name.
  (: < "$run/stop"; ip netns delete "$name"; kill $engine) &
  wait $engine; kill $! 2> /dev/null
) &`;

/** Where a cache's private engine keeps its things. */
export interface PrivateEngine {
  host: string;
  namespace: string;
  /** Images, volumes and the log. */
  folder: string;
  /** Sockets and pids, under a short path. */
  runFolder: string;
}

export function privateEngineIn(cache: string): PrivateEngine {
  const id = shortHash(cache);
  const runFolder = `/run/deskhand/${id}`;
  return {
    host: `unix://${runFolder}/docker.sock`,
    namespace: `deskhand-${id}`,
    folder: join(cache, "engine"),
    runFolder,
  };
}

export function enginePid(engine: PrivateEngine): number | undefined {
  return livePid(join(engine.runFolder, "docker.pid"), "dockerd");
}

/** Waits for an engine that is on its way up or down, and returns whether it came up. */
export async function comesUp(engine: PrivateEngine, pid = enginePid(engine)): Promise<boolean> {
  const isAlive = (): boolean => pid !== undefined && findProcess(pid) !== undefined;
  const answers = (): Promise<boolean> => inspectEngine(engine).then(Boolean, () => false);
  if (await eventually(async () => !isAlive() || (await answers()), START_TIMEOUT_MS)) return isAlive();
  throw new UserError("engine_stuck", `The private Docker engine (process ${pid}) does not answer. End it and retry.`);
}

/** Call with the engine's lock held, and only when it is not running. */
export async function startPrivateEngine(engine: PrivateEngine): Promise<void> {
  const logFile = join(engine.folder, "dockerd.log");
  await mkdir(engine.folder, { recursive: true });
  await writeFile(logFile, "");
  const args = [engine.namespace, engine.runFolder, engine.folder, `${process.getuid?.()}`, `${process.getgid?.()}`];
  const command = await asRoot(START_PURPOSE, [
    // sudo may give its command a terminal, and hang that up afterwards.
    "setsid",
    ...["--wait", "sh", "-c", START, "sh", ...args],
  ]);
  const failed = (cause: string): UserError =>
    new UserError(
      "engine_failed",
      `The private Docker engine did not start. Run Deskhand where it may make network namespaces, or set DOCKER_HOST.\n${cause}`,
    );
  const pid = await run(command, { cwd: "/", env: { PATH: SYSTEM_PATH } }).catch((error: Error) => {
    throw failed(error.message);
  });
  if (!(await comesUp(engine, Number(pid)))) throw failed(`The end of ${logFile}:\n${logTail(logFile)}`);
}

/** An engine that an older Deskhand started has no pipe, and is left running. */
export async function stopPrivateEngine(engine: PrivateEngine): Promise<void> {
  const [pid, pipe] = [enginePid(engine), join(engine.runFolder, "stop")];
  if (!pid || !existsSync(pipe)) return;
  await writeFile(pipe, "", { flag: constants.O_WRONLY | constants.O_NONBLOCK });
  await eventually(() => !findProcess(pid), 60_000);
}
