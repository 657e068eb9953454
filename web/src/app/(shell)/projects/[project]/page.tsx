"use client";

import { isQuickTasks } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { BoardPage } from "../../../../features/board/board-page.tsx";
import { QuickTasksPage } from "../../../../features/home/quick-tasks-page.tsx";
import { usePlace } from "../../../../ui/navigation/index.ts";

export default function Project(): ReactNode {
  const { projectId } = usePlace();
  return isQuickTasks(projectId) ? <QuickTasksPage /> : <BoardPage projectId={projectId} />;
}
