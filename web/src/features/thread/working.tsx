import type { Task } from "@deskhand/protocol";
import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import { formatWait } from "../../data/format/format.ts";
import { Spinner, useNow } from "../../ui/index.ts";

const line = "flex items-center gap-2 py-1 text-xs text-muted";

function NextTry({ at }: { at: string }): ReactNode {
  const left = Date.parse(at) - useNow(1000);
  return (
    <p className={line}>
      <Hourglass aria-hidden className="size-3.5 shrink-0" />
      Waiting for the model provider. {left > 0 ? `Next try in ${formatWait(left)}.` : "Trying again…"}
    </p>
  );
}

/** Closes the thread with what goes on now, unless that is a wait for a person. */
export function Working({ task: { retry, working, needs, control, sandbox } }: { task: Task }): ReactNode {
  if (retry) return <NextTry at={retry.at} />;
  const asking = needs?.kind === "question" || needs?.kind === "permission";
  if (!working || asking || control?.paused || sandbox.state !== "running") return null;
  return (
    <p className={line}>
      <Spinner />
      Working…
    </p>
  );
}
