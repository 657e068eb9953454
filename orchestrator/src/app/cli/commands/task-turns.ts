import { type Turn, turnApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { inWords } from "../../../work/turns/durations.ts";
import type { Context } from "../console/context.ts";
import { listOr, when } from "../console/output.ts";

function rowOf({ turn, outcome, startedAt, endedAt, abandoned, checkpoint, prompt }: Turn): string[] {
  const took = endedAt ? inWords(Date.parse(endedAt) - Date.parse(startedAt)) : "";
  const state = abandoned ? "abandoned" : (outcome?.replace("_", " ") ?? "open");
  return [String(turn), state, when(startedAt), took, checkpoint ? "kept" : "none", prompt];
}

export function addTurns(task: Command, { show }: Context): void {
  task
    .command("turns <id>")
    .description(turnApi.list.summary)
    .action((id: string) =>
      show(turnApi.list, { task: id }, (turns) =>
        listOr(
          "The task has had no turn yet.",
          ["TURN", "OUTCOME", "STARTED", "TOOK", "CHECKPOINT", "MESSAGE"],
          turns.map(rowOf),
        ),
      ),
    );
}
