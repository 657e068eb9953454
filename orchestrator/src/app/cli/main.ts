import { CommanderError } from "commander";
import { messageOf } from "../../base/errors.ts";
import { oneLine } from "./console/harmless.ts";
import { createProgram } from "./program.ts";

// A reader that has seen enough, such as `head`, is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") fail(`The output could not be written: ${error.message}`, 1);
    process.exit();
  });
}

// The process is left to end by itself, because `process.exit` drops output that a pipe has not taken yet.
function fail(message: string, code: number): void {
  process.exitCode = code;
  process.stderr.write(`deskhand: ${oneLine(message)}\n`);
}

try {
  const args = process.argv.slice(2);
  const program = await createProgram(args);
  await program.parseAsync(args.length === 0 ? ["--help"] : args, { from: "user" });
} catch (error) {
  if (!(error instanceof CommanderError)) fail(messageOf(error), 1);
  else if (error.exitCode !== 0) fail(error.message.replace(/^error: /, ""), 2);
}
