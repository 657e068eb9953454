import { expect, test } from "vitest";
import { describeEnd, startProgram } from "./program.ts";

test("a program's death is told with its status and its last words", async () => {
  const program = startProgram(["/bin/sh", "-c", "echo 'no such model' >&2; exit 7"], "/", {});
  expect(await program.ended).toBe("exited with status 7. Its last output:\nno such model");
});

test("a kill is put down to memory only when the kernel counted one", () => {
  const killed = { code: null, signal: "SIGKILL", stderr: "" };
  expect(describeEnd({ ...killed, memoryRanOut: true })).toBe("ran out of memory.");
  expect(describeEnd({ ...killed, memoryRanOut: false })).toBe("was killed by SIGKILL.");
});
