import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";

const FOREGROUND = join(import.meta.dirname, "../../../recipe/files/desktop/shell/foreground");

test("an agent's shell does not exit before its output is read", async () => {
  const folder = mkdtempSync(join(tmpdir(), "shell-"));
  const server = createServer({ pauseOnConnect: true }).listen(join(folder, "output"));
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  const output = connect(join(folder, "output"));
  const [[reader]] = await Promise.all([once(server, "connection"), once(output, "connect")]);
  const command = ["bash", "-c", "echo 42; echo $$ > pid.new; mv pid.new pid; exit 3"];
  const shell = spawn("python3", [FOREGROUND, "--say-status", ...command], {
    cwd: folder,
    stdio: ["ignore", output, "inherit"],
  });
  const exited = once(shell, "exit");
  output.destroy();

  await expect.poll(() => existsSync(`/proc/${readFileSync(join(folder, "pid"), "utf8").trim()}`)).toBe(false);
  // The command has been reaped, so only the wait for a reader still wakes the shell again and again.
  const wakings = () => Number(/^voluntary\D+(\d+)/m.exec(readFileSync(`/proc/${shell.pid}/status`, "utf8"))[1]);
  await expect.poll(wakings).toBeGreaterThan(wakings() + 20);
  expect(await text(reader)).toBe("42\n[exit code 3]\n");
  expect(await exited).toEqual([3, null]);
});
