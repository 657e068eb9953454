import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import * as z from "zod";
import { useInstallation, useProjects, useStored } from "../data/index.ts";
import { NeedsProvider } from "../features/needs/needs-provider.tsx";
import { ToggleSidebar } from "../ui/index.ts";
import { navigate, paths, placeOf, useMaximized, usePath } from "../ui/navigation/index.ts";
import { OpenOverlay, type Overlay } from "../ui/overlay.ts";
import { useMedia, WIDE } from "../ui/theme/use-media.ts";
import { useShortcuts } from "../ui/use-shortcuts.ts";
import { ConnectionBanner } from "./connection-banner.tsx";
import { Overlays } from "./overlays.tsx";
import { Pages } from "./pages.tsx";
import { Sidebar } from "./sidebar.tsx";
import { useCurrentProject } from "./use-current-project.ts";

const Flag = z.boolean();

export function Shell(): ReactNode {
  const place = placeOf(usePath());
  const projects = useProjects().data;
  const projectId = useCurrentProject(place) ?? (projects?.length === 1 ? projects[0]?.id : undefined);
  const [overlay, setOverlay] = useState<Overlay | null>(null);
  const [collapsed, setCollapsed] = useStored("sidebar-collapsed", Flag, false);
  const maximized = useMaximized()[0] && place.page === "task";
  const wide = useMedia(WIDE);
  // Kept in use, since loading it again is how a lost connection is told from an ended sign-in.
  useInstallation();

  const toggleSidebar = (): void => (wide ? setCollapsed(!collapsed) : setOverlay("sidebar"));
  useShortcuts({
    "mod+k": () => setOverlay((open) => (open === "palette" ? null : (open ?? "palette"))),
    "?": () => setOverlay("shortcuts"),
    "[": toggleSidebar,
    c: () => setOverlay(projectId ? "new-task" : "palette"),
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
          {docked && <Sidebar place={place} />}
          <main
            className={clsx("relative flex min-w-0 flex-1 flex-col overflow-hidden bg-surface", docked && "border-l")}
          >
            <ConnectionBanner />
            <NeedsProvider>
              <Pages place={place} />
            </NeedsProvider>
          </main>
        </div>
        <Overlays
          place={place}
          projectId={projectId}
          shown={overlay}
          onClose={(closed) => setOverlay((open) => (open === closed ? null : open))}
        />
      </ToggleSidebar>
    </OpenOverlay>
  );
}
