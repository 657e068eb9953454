import type { Finding, FindingLevel, Summary } from "@deskhand/protocol";
import { clsx } from "clsx";
import { CircleCheck, CircleX, Clock, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { inks, type Tone, tones } from "../../ui/index.ts";

const levels: Record<FindingLevel, { tone: Tone; icon: LucideIcon }> = {
  problem: { tone: "danger", icon: CircleX },
  pending: { tone: "accent", icon: Clock },
  caution: { tone: "warning", icon: TriangleAlert },
  good: { tone: "success", icon: CircleCheck },
};

function Line({ finding: { kind, level, text, quote } }: { finding: Finding }): ReactNode {
  const { tone, icon: Icon } = levels[level];
  return (
    <li className="flex gap-2">
      <Icon aria-hidden className={clsx("mt-[3px] size-3.5 shrink-0", inks[tone])} />
      <p className="min-w-0 wrap-anywhere">
        {text}{" "}
        {quote && (
          <bdi>{kind === "own_run" ? <code className="text-xs">{quote}</code> : <q className="italic">{quote}</q>}</bdi>
        )}
      </p>
    </li>
  );
}

/** The verdict in a few words, over the findings that it rests on. */
export function Verdict({ summary, large }: { summary: Summary; large?: boolean }): ReactNode {
  const { verdict, findings } = summary;
  return (
    <div
      role="status"
      aria-label="Verdict"
      className={clsx("rounded-lg", tones[levels[verdict.level].tone], large ? "px-4 py-3" : "px-3 py-2")}
    >
      <p className={clsx("font-semibold", large && "text-lg tracking-tight")}>{verdict.text}</p>
      <ul className="mt-1 space-y-1 text-fg">
        {findings.map((finding) => (
          <Line key={finding.text + finding.quote} finding={finding} />
        ))}
      </ul>
    </div>
  );
}
