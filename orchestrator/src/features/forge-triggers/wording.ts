import type { RunState } from "@deskhand/protocol";
import type { TopicKey } from "../../services/forges/clients/activity.ts";
import { inline } from "../forges/markdown.ts";
import { nounOf } from "./request.ts";

/** All that an answer tells. Strangers may read it, so it has no failure's cause and no word of the agent's. */
export interface Standing {
  kind: TopicKey["kind"];
  isLabel: boolean;
  state: RunState;
  task: { id: string; title: string } | null;
  /** The addresses of the task's pull requests in the same repository. */
  pulls: string[];
}

const endings: Partial<Record<RunState, string>> = {
  quiet: "It found nothing to change.",
  failed: "It could not finish.",
  cancelled: "It was cancelled.",
};

const linked = (url: string) => `<${url.replace(/[<>\s]/g, encodeURIComponent)}>`;

/** Null while there is nothing to say. */
export function answerOf({ kind, isLabel, state, task, pulls }: Standing, pagesUrl: string): string | null {
  if (state === "skipped") {
    const again = isLabel ? "take the label off and put it on again" : "ask again in a new comment";
    return `Deskhand started no task: this ${nounOf({ kind })} may have been edited since it was asked to, by someone with no write access. Read it once more, and ${again}.`;
  }
  if (!task) return state === "failed" ? "Deskhand could not start a task. The automation's runs say why." : null;
  return [
    `Deskhand started [a task](${pagesUrl}/tasks/${task.id}) for this: ${inline(task.title)}`,
    ...pulls.map((url) => `Pull request: ${linked(url)}`),
    endings[state],
  ]
    .filter(Boolean)
    .join("\n\n");
}
