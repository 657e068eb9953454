import { BOARD_CARDS, type Project, type Task } from "@deskhand/protocol";
import { CalendarClock, Columns3, LayoutGrid, Plus, Settings } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { messageOf, useProject } from "../../data/index.ts";
import {
  Allowed,
  Banner,
  Button,
  Empty,
  ErrorState,
  Input,
  Kbd,
  LinkButton,
  Loading,
  PageHeader,
} from "../../ui/index.ts";
import { paths, useSearchParam } from "../../ui/navigation/index.ts";
import { EnvironmentNotice } from "../environment/environment-notice.tsx";
import { SuggestionDialog } from "../suggestion/suggestion-dialog.tsx";
import { Column } from "./column.tsx";
import { CANCELLED, COLUMNS, cardsOf, matches } from "./columns.ts";
import { NewTaskDialog } from "./new-task-dialog.tsx";
import { useCards, useUnloaded } from "./use-board.ts";
import { useCardKeys } from "./use-card-keys.ts";

interface Props {
  project: Project;
  /** The first `depth` of each column. */
  tasks: Task[];
  depth: number;
  onDepth(depth: number): void;
}

function Board({ project, tasks, depth, onDepth }: Props): ReactNode {
  const [search, setSearch] = useState("");
  const [show, setShow] = useSearchParam("show");
  const showCancelled = show === "cancelled";
  const board = useRef<HTMLDivElement>(null);
  useCardKeys(board);
  const unloaded = useUnloaded(project.id, tasks);
  const searching = search.trim() !== "";
  const found = useCards(project.id, depth, search, searching && Object.values(unloaded).some(Boolean));
  const byId = new Map([...((searching && found.data) || []), ...tasks].map((task) => [task.id, task]));
  const totalOf = (stage: Task["stage"]) => cardsOf(tasks, stage).length + (unloaded[stage] ?? 0);
  const cancelled = totalOf("cancelled");
  const matching = [...byId.values()].filter((task) => matches(task, search));
  const noneShown =
    searching && !found.isFetching && matching.every(({ stage }) => stage === "cancelled" && !showCancelled);
  return (
    <>
      <div className="flex shrink-0 items-center gap-2 px-3 pt-3">
        <Input
          type="search"
          aria-label="Filter tasks"
          placeholder="Filter tasks"
          className="max-w-60"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        {(cancelled > 0 || showCancelled) && (
          <Button
            variant="ghost"
            size="sm"
            className="ml-auto"
            onClick={() => setShow(showCancelled ? null : "cancelled")}
          >
            {showCancelled ? "Hide cancelled" : `Show ${cancelled} cancelled`}
          </Button>
        )}
      </div>
      {searching && found.error && (
        <Banner tone="danger" className="mx-3 mt-3">
          Older tasks could not be searched. {messageOf(found.error)}
        </Banner>
      )}
      {noneShown && !found.error && (
        <Banner className="mx-3 mt-3">
          {matching.length === 0 ? "No task matches the filter." : "Only cancelled tasks match the filter."}
        </Banner>
      )}
      <div ref={board} className="flex min-h-0 flex-1 gap-2 overflow-auto p-3 max-sm:flex-col">
        {(showCancelled ? [CANCELLED, ...COLUMNS] : COLUMNS).map((spec) => {
          const cards = cardsOf([...byId.values()], spec.stage);
          return (
            <Column
              key={spec.stage}
              spec={spec}
              cards={cards.filter((task) => matches(task, search))}
              total={totalOf(spec.stage)}
              searching={searching}
              onMore={(wanted) => onDepth(Math.max(wanted, depth + 1))}
              limit={spec.limit ? project.settings.wipLimits[spec.limit] : null}
              byId={byId}
            />
          );
        })}
      </div>
    </>
  );
}

function RepositoryProblems({ project }: { project: Project }): ReactNode {
  return project.repositories
    .filter(({ problem }) => problem)
    .map(({ id, name, problem }) => (
      <Banner
        key={id}
        tone="warning"
        className="mx-3 mt-3"
        actions={
          <LinkButton href={paths.projectSettings(project.id, "repositories")} size="sm">
            Open repositories
          </LinkButton>
        }
      >
        {name}: {problem}
      </Banner>
    ));
}

export function BoardPage({ projectId }: { projectId: string }): ReactNode {
  const project = useProject(projectId);
  const [depth, setDepth] = useState<number>(BOARD_CARDS.first);
  const tasks = useCards(projectId, depth);
  const [adding, setAdding] = useState(false);

  function body(): ReactNode {
    if (project.isError) return <ErrorState error={project.error} onRetry={project.refetch} />;
    if (tasks.isError && !tasks.data) return <ErrorState error={tasks.error} onRetry={tasks.refetch} />;
    if (!project.data || !tasks.data) return <Loading label="Loading the board…" />;
    if (tasks.data.length > 0)
      return <Board project={project.data} tasks={tasks.data} depth={depth} onDepth={setDepth} />;
    return (
      <Empty
        icon={Columns3}
        title="No tasks yet"
        action={
          <Allowed to="work">
            <Button onClick={() => setAdding(true)}>
              Add the first task <Kbd>c</Kbd>
            </Button>
          </Allowed>
        }
      >
        Describe a piece of work. An agent plans it, builds it on a desktop of its own, and brings it to you for review.
      </Empty>
    );
  }

  return (
    <>
      <PageHeader title={project.data?.name ?? "Project"}>
        {project.isSuccess && (
          <>
            <LinkButton
              href={paths.automations(projectId)}
              aria-label="Automations"
              variant="ghost"
              icon={CalendarClock}
            >
              <span className="max-sm:hidden">Automations</span>
            </LinkButton>
            <LinkButton href={paths.wall(projectId)} aria-label="Split-screen wall" variant="ghost" icon={LayoutGrid}>
              <span className="max-sm:hidden">Wall</span>
            </LinkButton>
            <LinkButton
              href={paths.projectSettings(projectId)}
              aria-label="Project settings"
              variant="ghost"
              icon={Settings}
            >
              <span className="max-sm:hidden">Settings</span>
            </LinkButton>
            <Allowed to="work">
              <Button variant="primary" icon={Plus} aria-keyshortcuts="c" onClick={() => setAdding(true)}>
                New task
              </Button>
            </Allowed>
          </>
        )}
      </PageHeader>
      {project.data && <RepositoryProblems project={project.data} />}
      {project.data && <EnvironmentNotice projectId={projectId} className="mx-3 mt-3" />}
      {body()}
      <SuggestionDialog projectId={projectId} />
      <NewTaskDialog projectId={projectId} open={adding} onClose={() => setAdding(false)} />
    </>
  );
}
