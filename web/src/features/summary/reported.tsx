import { type ChecklistItem, type OwnRun, ownRunResults, type Summary } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Square, SquareCheck, SquareDot } from "lucide-react";
import type { ReactNode } from "react";
import { ScreenshotCard } from "../files/screenshot-card.tsx";
import { LongText } from "../thread/long-text.tsx";
import { Fact, Part } from "./part.tsx";

const steps = {
  open: { label: "Open", icon: Square },
  active: { label: "In progress", icon: SquareDot },
  done: { label: "Done", icon: SquareCheck },
};

function Checklist({ items }: { items: ChecklistItem[] }): ReactNode {
  return (
    <ul className="space-y-0.5">
      {items.map(({ state, title }, index) => {
        const { label, icon: Icon } = steps[state];
        return (
          // Two items may have the same title.
          <li key={index} className={clsx("pl-5.5", state === "done" && "text-muted")}>
            <Icon role="img" aria-hidden={false} aria-label={label} className="float-left mt-[3px] -ml-5.5 size-3.5" />
            {title}
          </li>
        );
      })}
    </ul>
  );
}

/** A success is not green here: that colour is kept for what Deskhand saw. */
function OwnRuns({ runs }: { runs: OwnRun[] }): ReactNode {
  return (
    <ul className="space-y-1 text-xs">
      {runs.map(({ command, result }) => (
        <li key={result + command} className="flex justify-between gap-3">
          <code title={command} className="truncate">
            {command}
          </code>
          <span className={clsx("shrink-0", result === "failed" ? "font-medium text-danger" : "text-muted")}>
            {ownRunResults[result]}
          </span>
        </li>
      ))}
    </ul>
  );
}

export function Reported({ message, checklist, runs, screenshots }: Summary["reported"]): ReactNode {
  return (
    <Part title="What the agent says" note="Its own account, which Deskhand has not verified">
      <div className="rounded-lg border border-dashed border-line-strong">
        <div className="px-3 py-2.5 [&_:is(h1,h2)]:text-sm!">
          {message ? (
            <LongText markdown text={message} characters={1500} lines={24} />
          ) : (
            <p className="text-muted">It has left no closing message.</p>
          )}
        </div>
        <dl className="*:border-t *:border-dashed *:border-line-strong empty:hidden">
          {checklist.length > 0 && (
            <Fact label="Checklist">
              <Checklist items={checklist} />
            </Fact>
          )}
          {runs.length > 0 && (
            <Fact label="Its own runs">
              <OwnRuns runs={runs} />
            </Fact>
          )}
          {screenshots.length > 0 && (
            <Fact label="Screenshots">
              <div className="grid grid-cols-2 gap-x-2 [&>button]:h-36">
                {screenshots.toReversed().map((file) => (
                  <ScreenshotCard key={`${file.id} ${file.version}`} file={file} />
                ))}
              </div>
            </Fact>
          )}
        </dl>
      </div>
    </Part>
  );
}
