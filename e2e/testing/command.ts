import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { toolEnvironment } from "../../orchestrator/src/host/programs/command.ts";

export const CHECKOUT = join(import.meta.dirname, "../..");

/** Runs a user's command line, with no more of this machine's environment than package tools need. */
export async function sh(cwd: string, line: string, env: Record<string, string> = {}): Promise<string> {
  mkdirSync(cwd, { recursive: true });
  const inherited = Object.entries(toolEnvironment()).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name));
  const options = { cwd, env: { ...Object.fromEntries(inherited), ...env }, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)("bash", ["-euo", "pipefail", "-c", line], options).catch((error) => {
    throw new Error(`${line} failed:\n${error.stdout.slice(-4000)}${error.stderr.slice(-4000)}`);
  });
  return stdout.trim();
}

/** Makes a repository of the checkout's files as they are now. */
export async function copyCheckout(to: string): Promise<void> {
  const list = "git ls-files -z --cached --others --exclude-standard";
  await sh(to, `(cd "$FROM" && ${list} | tar -c --null --ignore-failed-read -T -) | tar -x`, { FROM: CHECKOUT });
  const author = "-c user.name=Test -c user.email=test@example.test";
  await sh(to, `git init -q -b main && git add -A && git ${author} commit -qm All`);
}
