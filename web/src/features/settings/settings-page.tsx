import { isQuickTasks, type Project } from "@deskhand/protocol";
import {
  Bot,
  Columns3,
  FileCode,
  Folder,
  FolderGit2,
  Gauge,
  Globe,
  ListChecks,
  LockKeyhole,
  Monitor,
  Package,
  Plug,
  Settings,
  Users,
} from "lucide-react";
import type { ReactNode } from "react";
import { useAllowed, useMe, useProject } from "../../data/index.ts";
import { Banner, Empty, PageHeader, Pending, Tabs, useHasDrafts } from "../../ui/index.ts";
import { paths, usePlace } from "../../ui/navigation/index.ts";
import { Prepare } from "../environment/prepare.tsx";
import { Integrations } from "../integrations/integrations.tsx";
import { Members } from "../members/members.tsx";
import { Secrets } from "../secrets/secrets.tsx";
import { SectionPath } from "../settings-form/settings-form.tsx";
import { FirstTurn } from "../startup/first-turn.tsx";
import { ScriptCard } from "../startup/script-card.tsx";
import { SuggestionDialog } from "../suggestion/suggestion-dialog.tsx";
import { ProjectUsage } from "../usage/project-usage.tsx";
import { Agent } from "./agent.tsx";
import { Checks } from "./checks.tsx";
import { Confinement } from "./confinement.tsx";
import { Environment } from "./environment.tsx";
import { General } from "./general.tsx";
import { Network } from "./network.tsx";
import { Files, Variables } from "./readable.tsx";
import { Recording } from "./recording.tsx";
import { Repositories } from "./repositories.tsx";
import { Resources } from "./resources.tsx";
import { StoredFiles } from "./stored-files.tsx";
import { Workflow } from "./workflow.tsx";
import { Yaml } from "./yaml.tsx";

function Sandbox({ project }: { project: Project }): ReactNode {
  return (
    <>
      {!isQuickTasks(project.id) && (
        <>
          <ScriptCard project={project} kind="startup">
            <Prepare projectId={project.id} />
          </ScriptCard>
          <FirstTurn project={project} />
        </>
      )}
      <Variables project={project} />
      <Files project={project} />
      <Resources project={project} />
      <Recording project={project} />
      <Confinement project={project} />
    </>
  );
}

/** A section is locked for all but maintainers, unless it `asksItself` what the person may do. */
const sections = [
  { id: "general", label: "General", icon: Settings, Section: General },
  { id: "members", label: "Members", icon: Users, Section: Members, asksItself: true },
  { id: "repositories", label: "Repositories", icon: FolderGit2, Section: Repositories },
  { id: "agent", label: "Agent", icon: Bot, Section: Agent },
  { id: "usage", label: "Usage", icon: Gauge, Section: ProjectUsage },
  { id: "workflow", label: "Workflow", icon: Columns3, Section: Workflow },
  { id: "checks", label: "Checks", icon: ListChecks, Section: Checks },
  { id: "environment", label: "Environment", icon: Package, Section: Environment },
  { id: "sandbox", label: "Sandbox", icon: Monitor, Section: Sandbox },
  { id: "network", label: "Network", icon: Globe, Section: Network },
  { id: "secrets", label: "Secrets", icon: LockKeyhole, Section: Secrets },
  { id: "integrations", label: "Integrations", icon: Plug, Section: Integrations },
  { id: "files", label: "Files", icon: Folder, Section: StoredFiles },
  { id: "yaml", label: "YAML", icon: FileCode, Section: Yaml, asksItself: true },
];

const builtInSections = sections.filter(({ id }) =>
  ["agent", "usage", "sandbox", "network", "secrets", "integrations", "files"].includes(id),
);

function useSections() {
  const { projectId, section } = usePlace();
  const offered = isQuickTasks(projectId) ? builtInSections : sections;
  return { projectId, project: useProject(projectId), offered, section: section || offered[0]?.id };
}

export function SettingsSection(): ReactNode {
  const { project, offered, section } = useSections();
  const { Section, asksItself } = offered.find(({ id }) => id === section) ?? {};
  const maintains = useAllowed("maintain");
  const isKnown = useMe().isSuccess;
  if (!Section) return <Empty title="There are no such settings" />;
  if (!project.data || !isKnown) return null;
  if (maintains || asksItself) return <Section project={project.data} />;
  return (
    <>
      <Banner>Only a maintainer of this project can change these settings.</Banner>
      <fieldset disabled className="contents">
        <Section project={project.data} />
      </fieldset>
    </>
  );
}

function SectionLabel({ label, path }: { label: string; path: string }): ReactNode {
  return (
    <>
      {label}
      {useHasDrafts(path) && (
        <span role="img" aria-label="Not saved" title="Not saved" className="size-1.5 rounded-full bg-amber-500" />
      )}
    </>
  );
}

export function SettingsPage({ children }: { children: ReactNode }): ReactNode {
  const { projectId, project, offered, section } = useSections();
  const tabs = offered.map(({ id, label, icon }) => ({
    label: <SectionLabel label={label} path={`${projectId}/${id}`} />,
    icon,
    href: paths.projectSettings(projectId, id),
    current: id === section,
  }));

  function body(): ReactNode {
    if (!project.isSuccess) return <Pending error={project.error} onRetry={project.refetch} />;
    return (
      <div key={section} className="relative min-h-0 flex-1 overflow-y-auto [scrollbar-gutter:stable]">
        <div className="mx-auto flex max-w-5xl items-start gap-x-6 gap-y-3 p-3 max-lg:flex-col lg:p-6">
          <Tabs
            label="Project settings"
            tabs={tabs}
            className="shrink-0 flex-wrap lg:sticky lg:top-6 lg:w-40 lg:flex-col lg:items-stretch"
          />
          <div className="flex w-full min-w-0 flex-col gap-5">
            <SectionPath value={`${projectId}/${section}`}>{children}</SectionPath>
          </div>
        </div>
      </div>
    );
  }

  return (
    <>
      <PageHeader
        title="Settings"
        parent={project.data && { label: project.data.name, href: paths.project(projectId) }}
      />
      {body()}
      <SuggestionDialog projectId={projectId} />
    </>
  );
}
