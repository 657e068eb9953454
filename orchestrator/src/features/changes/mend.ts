import type { Warning } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { addMessage } from "../../work/threads/entries.ts";
import { lastTurn } from "../../work/turns/queries.ts";

/** An agent that damages another file in each turn is not kept going for ever. */
const MAX_ASKS = 3;

const lineOf = ({ repository, path }: Warning) => `- ${JSON.stringify(path)} in ${repository}\n`;

const request = (files: Warning[]) => `Your edits replaced bytes in these files with U+FFFD, the replacement character:

${files.map(lineOf).join("")}
An edit tool does that to a file that is not UTF-8. Take each file's original bytes from git, and make your change again \
with a command that leaves the other bytes alone, such as \`LC_ALL=C sed\`. Keep the file's encoding. Check the diff, \
then commit.`;

/** Asks the agent, once for each file, to put back the bytes that its edits lost. The task's review waits for that turn. */
export async function askToMend(transact: Transact, taskId: string, warnings: Warning[]): Promise<void> {
  let files = warnings.filter(({ kind }) => kind === "encoding");
  if (files.length === 0) return;
  await withTask(transact, taskId, async (task) => {
    const turn = await lastTurn(task.tx, taskId);
    // A turn that was interrupted or failed waits for a person, and so does a task that has moved on to its review.
    if (turn?.state !== "ended" || turn.outcome !== "completed") return;
    for (let ask = 1; ask <= MAX_ASKS && files.length > 0; ask++) {
      const key = `mend:${ask}`;
      const { entry } = await addMessage(task, { author: "deskhand", mode: "queue", text: request(files), key });
      files = files.filter((file) => !entry.text.includes(lineOf(file)));
    }
  });
}
