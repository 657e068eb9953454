import { BUILT_IN_PROJECT } from "@deskhand/protocol";
import { Compass } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { ErrorBoundary, type FallbackProps } from "react-error-boundary";
import { HomePage } from "../features/home/home-page.tsx";
import { QuickTasksPage } from "../features/home/quick-tasks-page.tsx";
import { InstallationPage } from "../features/installation/installation-page.tsx";
import { buttonClass, Empty, ErrorState, Loading, PageHeader } from "../ui/index.ts";
import { Link, type Place, paths } from "../ui/navigation/index.ts";

const BoardPage = lazy(async () => ({ default: (await import("../features/board/board-page.tsx")).BoardPage }));
const SettingsPage = lazy(async () => ({
  default: (await import("../features/settings/settings-page.tsx")).SettingsPage,
}));
const NeedsPage = lazy(async () => ({ default: (await import("../features/needs/needs-page.tsx")).NeedsPage }));
const AuditPage = lazy(async () => ({ default: (await import("../features/audit/audit-page.tsx")).AuditPage }));
const WallPage = lazy(async () => ({ default: (await import("../features/wall/wall-page.tsx")).WallPage }));
const LibraryPage = lazy(async () => ({ default: (await import("../features/library/library-page.tsx")).LibraryPage }));
const TaskPage = lazy(async () => ({ default: (await import("../features/task/task-page.tsx")).TaskPage }));

function Page({ place }: { place: Place }): ReactNode {
  switch (place.page) {
    case "home":
      return <HomePage />;
    case "settings":
      return <InstallationPage />;
    case "needs":
      return <NeedsPage />;
    case "audit":
      return <AuditPage />;
    case "wall":
      return <WallPage key={place.projectId} projectId={place.projectId} />;
    case "library":
      return <LibraryPage />;
    case "board":
      if (place.projectId === BUILT_IN_PROJECT.id) return <QuickTasksPage />;
      return <BoardPage key={place.projectId} projectId={place.projectId} />;
    case "project-settings":
      return <SettingsPage key={place.projectId} projectId={place.projectId} section={place.section} />;
    case "task":
      return <TaskPage key={place.taskId} taskId={place.taskId} tab={place.tab} />;
    case "unknown":
      return (
        <>
          <PageHeader title="Not found" />
          <Empty
            icon={Compass}
            title="There is no page at this address"
            action={
              <Link href={paths.home} className={buttonClass()}>
                Go home
              </Link>
            }
          />
        </>
      );
  }
}

/** Most often a page's code could not be fetched, after an upgrade or with the server away. Only a reload cures that. */
function Broken({ error }: FallbackProps): ReactNode {
  return (
    <>
      <PageHeader title="Something went wrong" />
      <ErrorState title="This page could not be shown" error={error} onRetry={() => location.reload()} />
    </>
  );
}

export function Pages({ place }: { place: Place }): ReactNode {
  return (
    <ErrorBoundary FallbackComponent={Broken} resetKeys={[JSON.stringify(place)]}>
      <Suspense fallback={<Loading />}>
        <Page place={place} />
      </Suspense>
    </ErrorBoundary>
  );
}
