import { FileDiff, type LucideIcon, MessagesSquare, Monitor, PanelTop } from "lucide-react";
import type { View } from "../wall-layout/layout.ts";

export const views: Record<View, { label: string; icon: LucideIcon }> = {
  desktop: { label: "Desktop", icon: Monitor },
  thread: { label: "Thread", icon: MessagesSquare },
  changes: { label: "Changes", icon: FileDiff },
  both: { label: "Desktop and changes", icon: PanelTop },
};
