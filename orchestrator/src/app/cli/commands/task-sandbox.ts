import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { taskApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { fileError } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { passOn } from "../console/output.ts";

const MAX_JSON_BYTES = 64 * 1024 * 1024;

export function addSandbox(task: Command, { output, server }: Context): void {
  task
    .command("exec <id> <command...>")
    .usage("[options] <id> -- <command...>")
    .description("Run a command as the agent's user, in its working directory")
    .allowUnknownOption()
    .action(async (id: string, command: string[]) => {
      const { exec } = await import("../console/exec.ts");
      const stdin = process.stdin.isTTY ? undefined : process.stdin;
      if (!output.isJson()) {
        const pipes = { stdin, stdout: passOn(process.stdout), stderr: passOn(process.stderr) };
        process.exitCode = await exec(server(), id, command, pipes);
        return;
      }
      const [stdout, stderr] = [gather(), gather()];
      const code = await exec(server(), id, command, { stdin, stdout: stdout.add, stderr: stderr.add });
      output.result({ code, stdout: stdout.text(), stderr: stderr.text() }, () => "");
      process.exitCode = code;
    });

  task
    .command("screenshot <id> <file.png>")
    .description("Save a picture of the desktop")
    .action(async (id: string, file: string) => {
      const png = Buffer.from(await (await server().fetch(taskApi.screenshot, { task: id })).arrayBuffer());
      if (file === "-") return passOn(process.stdout)(png);
      await writeFile(file, png).catch((error) => Promise.reject(fileError("write", file, error)));
      output.result({ path: resolve(file), size: png.length }, () => `Saved ${file}.`);
    });
}

function gather(): { add(bytes: Buffer): void; text(): string } {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    add(bytes) {
      size += bytes.length;
      if (size > MAX_JSON_BYTES) throw new UserError("too_large", "The output is over 64 MB. Run it without --json.");
      chunks.push(bytes);
    },
    text: () => Buffer.concat(chunks).toString(),
  };
}
