import { can, NOBODY } from "@deskhand/protocol";
import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import { InProject, useInstallation, useMe, useProjects, useStoredFlag, useTask } from "../../../data/index.ts";
import { NeedsProvider } from "../../../features/needs/needs-provider.tsx";
import { ToggleSidebar } from "../../../ui/index.ts";
import { paths, useMaximized, useNavigate, usePlace } from "../../../ui/navigation/index.ts";
import { OpenOverlay, type Overlay } from "../../../ui/overlay.ts";
import { useMedia, WIDE } from "../../../ui/theme/use-media.ts";
import { useShortcuts } from "../../../ui/use-shortcuts.ts";
import { ConnectionBanner } from "./connection-banner.tsx";
import { Overlays } from "./overlays.tsx";
import { Sidebar } from "./sidebar.tsx";

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const navigate = useNavigate();
  const place = usePlace();
  const task = useTask(place.taskId).data;
  const projects = useProjects().data;
  const projectId = place.projectId || task?.projectId || (projects?.length === 1 ? projects[0]?.id : undefined);
  const mayWork = can(useMe().data ?? NOBODY, "work", { projectId: projectId ?? "" });
  const [overlay, setOverlay] = useState<Overlay | null>(null);
  const [collapsed, setCollapsed] = useStoredFlag("sidebar-collapsed");
  const maximized = useMaximized()[0] && place.taskId !== "";
  const wide = useMedia(WIDE);
  // Kept in use, since loading it again is how a lost connection is told from an ended sign-in.
  useInstallation();

  const toggleSidebar = (): void => (wide ? setCollapsed(!collapsed) : setOverlay("sidebar"));
  useShortcuts({
    "mod+k": () => setOverlay((open) => (open === "palette" ? null : (open ?? "palette"))),
    "?": () => setOverlay("shortcuts"),
    "[": toggleSidebar,
    c: () => setOverlay(projectId && mayWork ? "new-task" : "palette"),
    "g h": () => navigate(paths.home),
    "g b": () => projectId && navigate(paths.project(projectId)),
    "g w": () => navigate(paths.wall(projectId)),
    "g n": () => navigate(paths.needs),
    "g s": () => navigate(paths.settings),
  });

  const docked = wide && !collapsed && !maximized;
  return (
    <OpenOverlay value={setOverlay}>
      <ToggleSidebar value={toggleSidebar}>
        <div className="flex h-dvh">
          {docked && <Sidebar />}
          <main
            className={clsx("relative flex min-w-0 flex-1 flex-col overflow-hidden bg-surface", docked && "border-l")}
          >
            <ConnectionBanner />
            <NeedsProvider>
              {/* To Next, all tasks are one page, and so are all projects. */}
              <InProject key={place.projectId + place.taskId} value={place.projectId || (task?.projectId ?? "")}>
                {children}
              </InProject>
            </NeedsProvider>
          </main>
        </div>
        <Overlays
          projectId={projectId}
          shown={overlay}
          onClose={(closed) => setOverlay((open) => (open === closed ? null : open))}
        />
      </ToggleSidebar>
    </OpenOverlay>
  );
}
