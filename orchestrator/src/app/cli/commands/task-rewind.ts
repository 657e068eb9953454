import { describeRewind, rewindApi } from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { confirm, parseTurn } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { describeTask } from "../console/describe.ts";
import { harmless } from "../console/harmless.ts";
import { waitForTask } from "../console/wait.ts";

interface Options {
  before?: number;
  undo?: boolean;
  yes?: boolean;
}

export function addRewind(task: Command, context: Context): void {
  const { output, server } = context;

  task
    .command("rewind <id>")
    .description("Put the files, plan, stage and the agent's conversation back to before a turn, or undo that")
    .option("--before <turn>", "the turn's number", parseTurn)
    .addOption(new Option("--undo", "undo the last rewind").conflicts("before"))
    .option("--yes", "do not ask")
    .action(async (id: string, { before, undo, yes }: Options, command: Command) => {
      if (before === undefined && !undo) command.error("Add --before TURN, or --undo.");
      const preview = await server().call(rewindApi.preview, { task: id, query: { before } });
      const { does, cannot } = describeRewind(preview);
      const warning = harmless([...does, "This cannot undo:", ...cannot.map((line) => `  ${line}`)].join("\n"));
      // It destroys nothing, so a script need not confirm it.
      const agreed = { yes: yes || !process.stdin.isTTY };
      await confirm(undo ? "undo the rewind" : `rewind task ${id} to before turn ${before}`, agreed, warning);

      await (before === undefined
        ? server().call(rewindApi.undo, { task: id })
        : server().call(rewindApi.rewind, { task: id, body: { before } }));
      const rewound = await waitForTask(context, id, {});
      if (rewound.rewind?.problem) throw new UserError("not_rewound", rewound.rewind.problem);
      const offered = preview.messages.map(({ text }) => `\n\nThe message was:\n${text}`).join("");
      output.result(rewound, (shown) => describeTask(shown) + offered);
    });
}
