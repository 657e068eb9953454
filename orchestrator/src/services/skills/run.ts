import type { Duplex } from "node:stream";
import { createMasker, ExecExit, readFrames, type ScriptResult, type ScriptRun } from "@deskhand/protocol/link";
import { UserError } from "../../base/errors.ts";

export const MAX_OUTPUT_BYTES = 8 * 2 ** 20;
/** As `timeout` has it. */
const STOPPED = 124;

/** Runs a script over the keeper's stream. Its output is masked here, before any of it can reach the agent's user. */
export async function runScript(stream: Duplex, run: ScriptRun, seconds: number): Promise<ScriptResult> {
  const masker = createMasker(
    Object.entries(run.secrets).map(([name, value]) => ({ value, mask: `[secret ${name}]` })),
  );
  const outlet = () => ({ masking: masker.begin(), pieces: [] as Buffer[] });
  const outlets = { stdout: outlet(), stderr: outlet() };
  const result = (code: number, note = ""): ScriptResult => ({
    code,
    stdout: Buffer.concat(outlets.stdout.pieces).toString("base64"),
    stderr: `${Buffer.concat(outlets.stderr.pieces)}${note}`,
  });
  // What the masker holds back may be the start of a secret, so output that was cut short goes without it.
  const stopped = (why: string) => result(STOPPED, `\nThe script was stopped: ${why}.`);

  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    stream.destroy();
  }, seconds * 1000);
  try {
    // The stream stays open: its end would stop the script.
    stream.write(`${JSON.stringify(run)}\n`);
    let bytes = 0;
    for await (const { kind, data } of readFrames(stream)) {
      if (kind === "exit") {
        for (const { masking, pieces } of Object.values(outlets)) pieces.push(masking.end());
        return result(ExecExit.parse(JSON.parse(data.toString())).code);
      }
      if ((kind !== "stdout" && kind !== "stderr") || data.length === 0) break;
      bytes += data.length;
      if (bytes > MAX_OUTPUT_BYTES) return stopped(`it wrote more than ${MAX_OUTPUT_BYTES / 2 ** 20} MB`);
      outlets[kind].pieces.push(outlets[kind].masking.push(data));
    }
  } catch {
    // A broken stream and one that ends early mean the same, which is said below.
  } finally {
    clearTimeout(timer);
    stream.destroy();
  }
  if (isLate) return stopped(`it ran for more than ${seconds} s`);
  throw new UserError("script_cut_off", "The script was cut off, and may have done part of its work.", { status: 502 });
}
