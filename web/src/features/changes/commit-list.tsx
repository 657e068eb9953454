import { type ChangedCommit, plural, type RepositoryChanges, shortId } from "@deskhand/protocol";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Badge, TimeAgo } from "../../ui/index.ts";

function CommitLine({ commit, continued }: { commit: ChangedCommit; continued: boolean }): ReactNode {
  return (
    <>
      <code className="shrink-0 text-xs text-muted">{shortId(commit.id)}</code>
      <span title={commit.subject} className="min-w-0 flex-1 basis-32 truncate">
        {commit.subject}
      </span>
      {continued && (
        <Badge tone={commit.earlier ? "neutral" : "accent"}>{commit.earlier ? "Was there" : "This task"}</Badge>
      )}
      <span className="flex min-w-0 gap-2 text-xs text-muted">
        <span className="max-w-40 truncate">{commit.author}</span>
        <TimeAgo at={commit.at} className="shrink-0" />
      </span>
    </>
  );
}

interface Props {
  repositories: RepositoryChanges[];
  picked: string | null;
  onPick: (id: string | null) => void;
}

/** The commits that a merge would land, oldest first. Picking one shows its diff. */
export function CommitList({ repositories, picked, onPick }: Props): ReactNode {
  const having = repositories.filter(({ commitCount }) => commitCount > 0);
  return (
    <fieldset aria-label="Commits" className="max-h-[35%] min-w-0 shrink-0 overflow-y-auto border-b">
      {having.map(({ repository, baseBranch, commits, commitCount }) => {
        const continued = commits.some(({ earlier }) => earlier);
        return (
          <div key={repository} className="p-1">
            <p className="px-2 py-1 text-xs text-muted wrap-anywhere">
              {plural(commitCount, "commit")} for {baseBranch} of {repository}
              {commits.length < commitCount && `, of which these are the newest ${commits.length}`}
            </p>
            <ol>
              {commits.map((commit) => (
                <li key={commit.id}>
                  <button
                    type="button"
                    aria-pressed={commit.id === picked}
                    onClick={() => onPick(commit.id === picked ? null : commit.id)}
                    className={clsx(
                      "flex min-h-7 w-full flex-wrap items-center gap-x-2 rounded-md px-2 py-0.5 text-left hover:bg-hover",
                      commit.id === picked && "bg-hover",
                    )}
                  >
                    <CommitLine commit={commit} continued={continued} />
                  </button>
                </li>
              ))}
            </ol>
          </div>
        );
      })}
    </fieldset>
  );
}
