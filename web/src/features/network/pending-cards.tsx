import { networkApi, type Task } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { keys, useReply } from "../../data/index.ts";
import { ErrorText } from "../../ui/index.ts";
import { HostChoice } from "./host-choice.tsx";

/** The task's unanswered cards, away from its thread. Nothing when there are none. */
export function PendingCards({ task }: { task: Task }): ReactNode {
  const { data: pending = [], error } = useReply([...keys.network(task.id), "pending"], networkApi.pending, {
    task: task.id,
  });
  const cards = [...new Set(pending.map(({ card }) => card))];
  return (
    <>
      {cards.map((card) => {
        const hosts = pending.filter((each) => each.card === card);
        const held = hosts.some((each) => each.held);
        return (
          <fieldset key={card} className="min-w-0 rounded-lg border border-warning/40 bg-warning-soft px-3 py-2.5">
            <legend className="sr-only">Hosts that wait for a decision</legend>
            <p className="mb-2 text-xs font-medium text-warning">
              {held ? "A request is held, and nothing has been sent." : "The program stopped waiting."}
              {!held && !task.trial && " If you allow it, the agent is told to try again."}
            </p>
            <HostChoice taskId={task.id} hosts={hosts.map(({ host }) => host)} />
          </fieldset>
        );
      })}
      <ErrorText error={error} />
    </>
  );
}
