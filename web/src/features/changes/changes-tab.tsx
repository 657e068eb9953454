import { changeApi, pathOf, plural, type Task, turnApi } from "@deskhand/protocol";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download, GitCommitHorizontal, ListTree, TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import * as z from "zod";
import { api, hasEnded, keys, useStored, useStoredFlag } from "../../data/index.ts";
import { Button, buttonClass, ErrorState, IconButton, Loading, Segmented } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { ApprovalBanner } from "../approval/approval-banner.tsx";
import { fileRefs } from "../diff/rows.ts";
import { OpinionButton } from "../opinion/opinions.tsx";
import { useWithOpinions } from "../opinion/use-opinions.ts";
import { CommitList } from "./commit-list.tsx";
import { CommitView } from "./commit-view.tsx";
import { DiffView } from "./diff-view.tsx";
import { Counts } from "./file-header.tsx";
import { useWithDiscussions } from "./line-discussion.tsx";
import { Traced } from "./line-origin.tsx";
import { NoChanges } from "./no-changes.tsx";
import { ReviewActions } from "./review-actions.tsx";
import { TurnPicker, TurnView, usePickedTurn } from "./turn-view.tsx";
import { useLineDrafts } from "./use-line-drafts.ts";
import { useLinkedFile } from "./use-linked-file.ts";
import { usePatches } from "./use-patches.ts";
import { WarningList } from "./warning-list.tsx";

const StoredLayout = z.enum(["unified", "split"]);

const layouts = [
  { value: "unified", label: "Unified" },
  { value: "split", label: "Split" },
] as const;
const ranges = [
  { value: "base", label: "All" },
  { value: "review", label: "Since my last review" },
] as const;

/** Tailwind's `@3xl`, from which the file list stands beside the diff. */
const WIDE = 768;

export function ChangesTab({ task }: { task: Task }): ReactNode {
  const [asked, setSince] = useSearchParam("since");
  const since = asked === "review" ? "review" : "base";
  const [commit, pickCommit] = useSearchParam("commit");
  const [turn, pickTurn] = usePickedTurn();
  const [listsCommits, setListsCommits] = useStoredFlag("diff-commits", true);
  const [listsWarnings, setListsWarnings] = useState(true);
  const [linked, setLinked] = useState<{ key: string } | null>(null);
  const [layout, setLayout] = useStored("diff-layout", StoredLayout, "unified");
  const [fileList, setFileList] = useState<"auto" | "open" | "closed">("auto");
  const root = useRef<HTMLDivElement>(null);
  const drafts = useWithDiscussions(task, useWithOpinions(task.id, useLineDrafts(task.id)));
  const patches = usePatches(task.id);
  const changes = useQuery({
    queryKey: [...keys.changes(task.id), since],
    queryFn: () => api.call(changeApi.list, { task: task.id, query: { since } }),
    placeholderData: keepPreviousData,
  });
  const repositories = changes.data?.repositories;
  const files = useMemo(() => fileRefs(repositories ?? []), [repositories]);
  const traced = useMemo(() => ({ task: task.id }), [task.id]);
  useLinkedFile(changes.data && !changes.isPlaceholderData ? files : undefined, (key) => setLinked({ key }));

  if (changes.isError)
    return <ErrorState title="The changes could not be loaded" error={changes.error} onRetry={changes.refetch} />;
  if (!changes.data || !repositories) return <Loading label="Comparing with the base branch…" />;

  const { reviewed, warnings } = changes.data;
  const commits = repositories.reduce((total, { commitCount }) => total + commitCount, 0);
  const sum = (count: "additions" | "deletions") => files.reduce((total, { file }) => total + file[count], 0);
  const isWide = () => (root.current?.clientWidth ?? 0) >= WIDE;
  const toggleFileList = () => setFileList(fileList !== "auto" ? "auto" : isWide() ? "closed" : "open");
  const view = { drafts, layout, fileList, onPicked: () => setFileList("auto") };
  const download = turn
    ? pathOf(turnApi.diff, { task: task.id, turn })
    : pathOf(changeApi.diff, { task: task.id, query: commit ? { commit } : { since } });
  return (
    <div ref={root} className="@container flex min-h-0 flex-1 flex-col">
      {(files.length > 0 || commits > 0 || reviewed || turn) && (
        <div className="relative z-20 flex shrink-0 flex-wrap items-center gap-2 border-b px-2 py-1.5">
          <IconButton icon={ListTree} label="Toggle the file list" onClick={toggleFileList} />
          <span className="text-xs font-medium">{plural(files.length, "file")}</span>
          <Counts additions={sum("additions")} deletions={sum("deletions")} />
          {commits > 0 && !turn && (
            <Button
              variant="ghost"
              size="sm"
              icon={GitCommitHorizontal}
              aria-expanded={listsCommits}
              onClick={() => setListsCommits(!listsCommits)}
            >
              {plural(commits, "commit")}
            </Button>
          )}
          {warnings.length > 0 && (
            <Button
              variant="ghost"
              size="sm"
              icon={TriangleAlert}
              aria-expanded={listsWarnings}
              onClick={() => setListsWarnings(!listsWarnings)}
            >
              {plural(warnings.length, "warning")}
            </Button>
          )}
          {commits > 0 && <OpinionButton task={task} />}
          <div className="ml-auto flex flex-wrap items-center gap-2">
            <TurnPicker task={task} picked={turn} onPick={pickTurn} />
            {reviewed && !commit && !turn && (
              <Segmented
                label="Changes shown"
                value={since}
                options={ranges}
                onChange={(next) => setSince(next === "base" ? null : next)}
              />
            )}
            <Segmented label="Layout" value={layout} options={layouts} onChange={setLayout} />
            <a
              href={download}
              download={`task-${task.number}.diff`}
              aria-label="Download the diff"
              title="Download the diff"
              className={buttonClass({ variant: "ghost", size: "sm" })}
            >
              <Download aria-hidden className="size-3.5" />
            </a>
          </div>
        </div>
      )}
      {listsWarnings && <WarningList taskId={task.id} warnings={warnings} className="max-h-[25%] shrink-0 border-b" />}
      {commits > 0 && listsCommits && !turn && (
        <CommitList repositories={repositories} picked={commit} onPick={(id) => pickCommit(id, "push")} />
      )}
      {turn ? (
        <TurnView key={turn} {...view} task={task} turn={turn} onClose={() => pickTurn(null)} />
      ) : commit ? (
        <CommitView key={commit} {...view} task={task} id={commit} onClose={() => pickCommit(null, "push")} />
      ) : files.length === 0 ? (
        <NoChanges task={task} repositories={repositories.length} narrowed={reviewed && since === "review"} />
      ) : (
        <Traced value={traced}>
          <DiffView
            {...view}
            label={`Diff of #${task.number}`}
            files={files}
            linked={linked}
            patches={patches}
            canComment={!hasEnded(task)}
          />
        </Traced>
      )}
      <ApprovalBanner task={task} repositories={repositories} className="mx-3 my-2 shrink-0" />
      {(files.length > 0 || drafts.shown.length > 0 || task.stage === "code_review") && (
        <ReviewActions
          canComment={!commit && !turn}
          reload={() => void changes.refetch()}
          task={task}
          repositories={repositories}
          warnings={warnings}
          patches={patches.byFile}
          drafts={drafts}
        />
      )}
    </div>
  );
}
