import { installationApi, plainStatus, plural, type Task } from "@deskhand/protocol";
import { Check, Columns3, LayoutGrid, Play, Plus, RotateCcw, SlidersHorizontal, Split } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isUnderWay, useCreate, useProjects, useTasks } from "../../data/index.ts";
import { Allowed, Button, Empty, Menu, MenuItem, MenuSeparator, PageHeader, Pending, toast } from "../../ui/index.ts";
import { paths, useNavigate, usePlace } from "../../ui/navigation/index.ts";
import { useShortcuts } from "../../ui/use-shortcuts.ts";
import { CompareDialog } from "../compare/compare-dialog.tsx";
import { queryOf } from "../wall-layout/address.ts";
import { layoutOf, MAX_PANELS, shownIn, VIEWS } from "../wall-layout/layout.ts";
import { AddPanelDialog } from "./add-panel.tsx";
import { Dock } from "./dock.tsx";
import { focusPanel } from "./panel.tsx";
import { PanelGrid } from "./panel-grid.tsx";
import { useLayout, type WallState } from "./use-layout.ts";
import { views } from "./views.ts";

/** What a wall that nobody has arranged shows. A task that dozes off while it waits for a person keeps its place. */
function isWorthWatching(task: Task): boolean {
  const { state } = task.sandbox;
  return isUnderWay(task) && state !== "stopped" && (state !== "sleeping" || plainStatus(task) !== "finished");
}

function LayoutMenu({ layout, arranged, change, reset }: WallState): ReactNode {
  return (
    <Menu
      trigger={
        <Button size="sm" variant="ghost" icon={SlidersHorizontal}>
          <span className="max-sm:sr-only">Layout</span>
        </Button>
      }
    >
      {[null, 1, 2, 3, 4].map((columns) => (
        <MenuItem
          key={columns ?? "fit"}
          icon={columns === layout.columns ? Check : Columns3}
          onSelect={() => change({ do: "columns", columns })}
        >
          {columns === null ? "Fit the window" : plural(columns, "column")}
        </MenuItem>
      ))}
      <MenuSeparator />
      {VIEWS.map((view) => (
        <MenuItem key={view} icon={views[view].icon} onSelect={() => change({ do: "show-all", view })}>
          {views[view].label} in all
        </MenuItem>
      ))}
      <MenuSeparator />
      <MenuItem icon={RotateCcw} disabled={!arranged} onSelect={reset}>
        Follow all running tasks
      </MenuItem>
    </Menu>
  );
}

function DemoButton(): ReactNode {
  const navigate = useNavigate();
  const demo = useCreate(installationApi.demoWall, {
    onError: toast.error,
    onSuccess: (tasks) => navigate(paths.wall(tasks[0]?.projectId, queryOf(layoutOf(tasks.map(({ id }) => id))))),
  });
  return (
    <Button icon={Play} busy={demo.isPending} onClick={() => demo.mutate({ body: {} })}>
      Fill it with the demo
    </Button>
  );
}

/** Several tasks side by side: one project's or, given none, any. */
export function WallPage(): ReactNode {
  const projectId = usePlace().projectId || undefined;
  const project = useProjects().data?.find(({ id }) => id === projectId);
  const own = useTasks(projectId);
  const recent = useTasks().data ?? [];
  const watched = (own.data ?? []).filter(isWorthWatching).map(({ id }) => id);
  const wall = useLayout(projectId, watched.slice(0, MAX_PANELS).reverse());
  const { layout, arranged, change } = wall;
  const [dialog, setDialog] = useState<"add" | "compare" | null>(null);
  const shown = shownIn(layout);
  const onWall = new Set(layout.panels.map(({ id }) => id));
  const others = [...new Map([...(own.data ?? []), ...recent].map((task) => [task.id, task])).values()].filter(
    (task) => isUnderWay(task) && !onWall.has(task.id),
  );
  const absent = watched.filter((id) => !onWall.has(id)).length;
  const full = layout.panels.length >= MAX_PANELS;

  const jumps = shown.slice(0, 9).map(({ id }, index) => [index + 1, () => focusPanel(id)]);
  useShortcuts({ a: full ? undefined : () => setDialog("add"), ...Object.fromEntries(jumps) });

  function body(): ReactNode {
    if (shown.length > 0) return <PanelGrid layout={layout} change={change} />;
    if (!own.data) return <Pending error={own.error} onRetry={own.refetch} />;
    if (layout.panels.length > 0) return <Empty icon={LayoutGrid} title="Every panel is minimized" />;
    return (
      <Empty
        icon={LayoutGrid}
        title={arranged ? "The wall is empty" : "No task is running"}
        action={
          arranged ? (
            <Button onClick={wall.reset}>Follow all running tasks</Button>
          ) : (
            <Allowed to="administer">
              <DemoButton />
            </Allowed>
          )
        }
      >
        Each running task's desktop shows here, live. Click one and type to steer its agent.
      </Empty>
    );
  }

  return (
    <>
      <PageHeader title="Wall" parent={project && { label: project.name, href: paths.project(project.id) }}>
        <LayoutMenu {...wall} />
        {project && (
          <Allowed to="work">
            <Button size="sm" variant="ghost" icon={Split} onClick={() => setDialog("compare")}>
              <span className="max-sm:sr-only">Compare approaches</span>
            </Button>
          </Allowed>
        )}
        <Button size="sm" icon={Plus} aria-keyshortcuts="a" disabled={full} onClick={() => setDialog("add")}>
          Add a panel
          {absent > 0 && <span className="text-muted">{absent} more running</span>}
        </Button>
      </PageHeader>
      {body()}
      <Dock layout={layout} change={change} />
      {dialog === "add" && (
        <AddPanelDialog tasks={others} onAdd={(ids) => change({ do: "add", ids })} onClose={() => setDialog(null)} />
      )}
      {dialog === "compare" && project && <CompareDialog projectId={project.id} onClose={() => setDialog(null)} />}
    </>
  );
}
