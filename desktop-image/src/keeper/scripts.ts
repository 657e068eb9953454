import { spawn } from "node:child_process";
import type { ServerHttp2Stream } from "node:http2";
import { ignore, logFailure } from "../shared/failures.ts";
import { accept, reply } from "../shared/streams.ts";

/** The users that the image's last layer makes. */
const USERS = Array.from({ length: 8 }, (_, index) => `skill${index + 1}`);

/**
 * Runs skills' scripts, each as a user of its own. Their secrets come over the link and go down a pipe, so they pass
 * through no file, and through no process of the agent's user.
 */
export function createScriptRunner(certificates: () => string | undefined): (stream: ServerHttp2Stream) => void {
  const free = [...USERS];
  return (stream) => {
    if (free.length === 0) return reply(stream, 429, { message: `${USERS.length} scripts are running already.` });
    if (!accept(stream)) return;
    const user = free.shift() as string;
    const runner = spawn("/usr/bin/sudo", ["-n", "-u", user, "/opt/desk/libexec/run-skill"], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    runner.on("error", logFailure("A skill's script could not be run")).on("close", () => free.push(user));
    runner.stdin.on("error", ignore).write(`${JSON.stringify({ certificates: certificates() })}\n`);
    stream.pipe(runner.stdin);
    runner.stdout.pipe(stream);
    // The keeper may not signal another user. The end of its input is what stops the runner.
    stream.on("close", () => {
      runner.stdin.destroy();
      runner.stdout.unpipe().resume();
    });
  };
}
