import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { recordingApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { describeBytes } from "../../../base/sizes.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { saveTo } from "../console/transfer.ts";

interface Options {
  turn?: string;
  delete?: boolean;
  yes?: boolean;
}

function readTurn(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new UserError("bad_turn", `${JSON.stringify(text)} is not a turn. Give its number, from 1.`);
}

export function addRecording(task: Command, { output, server, show }: Context): void {
  async function remove(id: string, options: Options): Promise<void> {
    const { bytes } = await server().call(recordingApi.show, { task: id });
    await confirm(`delete the recording of task ${id}`, options, `It holds ${describeBytes(bytes)}.`);
    await show(recordingApi.remove, { task: id }, () => "Deleted the recording.");
  }

  task
    .command("recording <id> [file]")
    .description("Save the desktop's recording as an MP4, or delete it")
    .option("--turn <turn>", "save only this turn")
    .option("--delete", "delete all that has been recorded so far")
    .option("--yes", "do not ask")
    .action(async (id: string, file: string | undefined, options: Options) => {
      if (options.delete && file === undefined && options.turn === undefined) return remove(id, options);
      if (options.delete || file === undefined) {
        throw new UserError("usage", "Name a file to save to, such as task.mp4, or else give --delete alone.");
      }
      const turn = options.turn === undefined ? undefined : readTurn(options.turn);
      const { body, headers } = await server().fetch(recordingApi.video, { task: id, query: { turn } });
      if (file === "-") return pipeline(body ?? [], process.stdout, { end: false });
      await saveTo(file, body);
      const bytes = Number(headers.get("content-length"));
      output.result({ path: resolve(file), bytes }, () => `Saved ${file} (${describeBytes(bytes)}).`);
    });
}
