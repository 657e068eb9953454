import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { logFailure } from "../../shared/failures.ts";

const MAX_BYTES = 8 * 1024 * 1024;

/** Starts the log afresh. A server may write to it for days, so a full one moves to `<path>.1`. */
export function openLog(path: string): (text: string) => void {
  let bytes = 0;
  let hasFailed = false;
  writeFileSync(path, "");
  return (text) => {
    try {
      if (bytes > MAX_BYTES) {
        bytes = 0;
        renameSync(path, `${path}.1`);
      }
      appendFileSync(path, text);
      bytes += Buffer.byteLength(text);
    } catch (error) {
      if (!hasFailed) logFailure("The startup log could not be written")(error);
      hasFailed = true;
    }
  };
}
