import { can, type Found, NOBODY, projectNameOf, type Task } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Command } from "cmdk";
import {
  CalendarClock,
  CircleUser,
  FileUp,
  FolderPlus,
  House,
  Inbox,
  Keyboard,
  LayoutGrid,
  Library,
  type LucideIcon,
  Plug,
  Plus,
  ScrollText,
  Settings,
  SquareKanban,
  SunMoon,
} from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, startTransition, useState } from "react";
import { hasWords } from "../../../data/format/format.ts";
import { isLive, messageOf, useAllowed, useFoundTasks, useMe, useProjects, useTasks } from "../../../data/index.ts";
import { centredModal, type DialogState, Modal, stages } from "../../../ui/index.ts";
import { paths, useNavigate } from "../../../ui/navigation/index.ts";
import { useOpenOverlay } from "../../../ui/overlay.ts";
import { themes, useTheme } from "../../../ui/theme/theme.ts";

interface Choice {
  id?: string;
  label: string;
  detail?: string;
  /** The server has matched it, so the words need not be in its label. */
  found?: boolean;
  live?: boolean;
  excerpt?: string | null;
  icon: LucideIcon;
  run: () => void;
}

const PER_GROUP = 12;
const FOUND = 20;

function useChoices(projectId: string | undefined, found: Found["matches"]): Record<string, Choice[]> {
  const navigate = useNavigate();
  const open = useOpenOverlay();
  const [, setTheme] = useTheme();
  const projects = useProjects().data ?? [];
  const tasks = useTasks().data ?? [];
  const me = useMe().data ?? NOBODY;
  const administers = useAllowed("administer");
  const choiceOf = (task: Task): Choice => ({
    id: task.id,
    label: task.title,
    detail: `${projectNameOf(projects, task.projectId)} #${task.number}`,
    live: isLive(task),
    icon: stages[task.stage].icon,
    run: () => navigate(paths.task(task.id)),
  });
  const newTaskIn = (id: string) => () =>
    // One transition, so that the dialog does not open on the project that is being left.
    startTransition(() => {
      if (id !== projectId) navigate(paths.project(id));
      open("new-task");
    });
  return {
    Create: [
      ...projects
        .filter(({ id }) => can(me, "work", { projectId: id }))
        .toSorted((a, b) => Number(b.id === projectId) - Number(a.id === projectId))
        .map(({ id, name }) => ({ id, label: "New task", detail: name, icon: Plus, run: newTaskIn(id) })),
      ...(administers
        ? [
            { label: "New project", icon: FolderPlus, run: () => open("new-project") },
            { label: "Import a project from YAML", icon: FileUp, run: () => open("import") },
            { label: "Connect a model", icon: Plug, run: () => open("connect-model") },
          ]
        : []),
    ],
    Tasks: tasks.toSorted((a, b) => Number(isLive(b)) - Number(isLive(a))).map(choiceOf),
    "Go to": [
      { label: "Home", icon: House, run: () => navigate(paths.home) },
      { label: "Needs you", icon: Inbox, run: () => navigate(paths.needs) },
      { label: "Wall", icon: LayoutGrid, run: () => navigate(paths.wall(projectId)) },
      { label: "Audit log", icon: ScrollText, run: () => navigate(paths.audit) },
      { label: "Library", icon: Library, run: () => navigate(paths.library) },
      { label: "Settings", icon: Settings, run: () => navigate(paths.settings) },
      { label: "Account", icon: CircleUser, run: () => navigate(paths.account) },
      ...projects.flatMap(({ id, name }) => [
        { id, label: "Board", detail: name, icon: SquareKanban, run: () => navigate(paths.project(id)) },
        { id, label: "Automations", detail: name, icon: CalendarClock, run: () => navigate(paths.automations(id)) },
        { id, label: "Project settings", detail: name, icon: Settings, run: () => navigate(paths.projectSettings(id)) },
      ]),
    ],
    Preferences: [
      ...themes.map(({ value, label }) => ({ label: `${label} theme`, icon: SunMoon, run: () => setTheme(value) })),
      { label: "Keyboard shortcuts", icon: Keyboard, run: () => open("shortcuts") },
    ],
    // Last, so that matches which arrive late do not move what a person is about to choose.
    "Found in all tasks": found.map(({ task, excerpt }) => ({ ...choiceOf(task), found: true, excerpt })),
  };
}

function Choices({ projectId, onChosen }: { projectId: string | undefined; onChosen: () => void }): ReactNode {
  const [search, setSearch] = useState("");
  const { data, error, isLoading } = useFoundTasks(search, FOUND);
  const matches = ({ label, detail = "", found = false }: Choice): boolean =>
    found || hasWords(`${label} ${detail}`, search);
  const listed = new Set<string>();
  const isNew = ({ label, id = "" }: Choice): boolean => !listed.has(label + id) && !!listed.add(label + id);
  const groups = Object.entries(useChoices(projectId, data?.matches ?? []))
    .map(([heading, all]) => {
      const choices = all.filter(matches).filter(({ found, live }, index) => found || live || index < PER_GROUP);
      return { heading, choices: choices.filter(isNew) };
    })
    .filter(({ choices }) => choices.length > 0);
  function status(): string | null {
    if (error) return messageOf(error);
    if (data?.complete === false) return "Threads are still being indexed, so some tasks may be missing.";
    if (groups.length > 0) return null;
    return isLoading ? "Searching…" : "Nothing matches.";
  }
  return (
    <Command label="Search and commands" shouldFilter={false} vimBindings={false} loop>
      <Command.Input
        value={search}
        onValueChange={setSearch}
        placeholder="Search tasks, threads, projects and commands…"
        className="h-12 w-full border-b px-4 text-base outline-none placeholder:text-muted"
      />
      {status() && (
        <p role="status" className="px-4 pt-6 pb-3 text-center text-muted">
          {status()}
        </p>
      )}
      <Command.List className="max-h-[min(24rem,60dvh)] scroll-py-2 overflow-y-auto p-1.5">
        {groups.map(({ heading, choices }) => (
          <Command.Group
            key={heading}
            heading={<span className="block px-2.5 pt-2 pb-1 text-xs text-muted">{heading}</span>}
          >
            {choices.map(({ id = "", label, detail, excerpt, icon: Icon, run }) => (
              <Command.Item
                key={label + id}
                value={label + id}
                onSelect={() => {
                  onChosen();
                  run();
                }}
                className="grid min-h-9 cursor-pointer grid-cols-[auto_minmax(0,auto)_minmax(max-content,1fr)] content-center items-center gap-x-2.5 rounded-md px-2.5 py-1.5 data-[selected=true]:bg-hover"
              >
                <Icon aria-hidden className="size-4 shrink-0 text-muted" />
                <span className="truncate">{label}</span>
                <span className="max-w-24 shrink-0 truncate text-muted sm:max-w-48">{detail}</span>
                {excerpt && (
                  <span className="col-span-2 col-start-2 w-0 min-w-full truncate text-xs text-muted">{excerpt}</span>
                )}
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
    </Command>
  );
}

export function Palette({ projectId, ...state }: DialogState & { projectId: string | undefined }): ReactNode {
  return (
    <Modal {...state} className={clsx(centredModal, "max-w-xl overflow-hidden")}>
      <Dialog.Title className="sr-only">Search and commands</Dialog.Title>
      <Choices projectId={projectId} onChosen={state.onClose} />
    </Modal>
  );
}
