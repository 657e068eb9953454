import { can, isNeedOf, needLabels, plainStatus, type Subject, taskPath } from "@deskhand/protocol";
import type { Standing } from "../outgoing/needs.ts";
import type { Item } from "./compose.ts";
import type { News } from "./tables.ts";

/** What to say of the news now. Null if it no longer holds, and `later` if that cannot be known yet. */
export function decide(
  news: News,
  subject: Subject,
  standing: (Standing & { project: string }) | undefined,
): Item | "later" | null {
  if (news.kind === "word") return can(subject, "read", news) ? news.item : null;
  if (!standing || !can(subject, "read", standing.task)) return null;
  const { task, turn, mark, project } = standing;
  const item = (label: string, text: string | null): Item => ({
    ...{ label, title: task.title, text: text ?? "", place: `${project} #${task.number}` },
    ...{ path: taskPath(task.id, task.needs), tag: task.id },
  });
  if (!("turn" in news)) {
    if (news.kind === "merge") return item("Merged", task.summary);
    // A person who opened one knows of it. An automation's waits on the forge, and so is in nobody's Needs you.
    const isOpen = task.pullRequests.some(({ state }) => state === "open");
    return task.automation && isOpen ? item("Pull request opened", task.summary) : null;
  }
  if (news.turn !== turn) return null;
  // A need also goes for a moment while its sandbox falls asleep or wakes.
  if (!task.needs && !task.settled) return "later";
  if (news.kind === "answer")
    return plainStatus(task) === "finished" && !task.automation?.quiet ? item("Finished", task.summary) : null;
  if (!task.needs || news.mark !== mark || !isNeedOf(task, subject)) return null;
  return item(needLabels[task.needs.kind], task.needs.text);
}
