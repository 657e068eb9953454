import { createContext, use } from "react";

/** The dialogs that can be opened from any page. */
export type Overlay = "palette" | "shortcuts" | "sidebar" | "new-task" | "new-project" | "import" | "connect-model";

export const OpenOverlay = createContext<(overlay: Overlay) => void>(() => {});

export function useOpenOverlay(): (overlay: Overlay) => void {
  return use(OpenOverlay);
}
