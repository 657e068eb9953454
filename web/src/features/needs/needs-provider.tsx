import type { ReactNode } from "react";
import { useNeedCount, useNeeds } from "../../data/index.ts";
import { TitleCount } from "../../ui/index.ts";
import { useNeedNotifications } from "./notifications.ts";

/** Tells of what waits on every page: in the tab's title and, if wanted, as a notification. */
export function NeedsProvider({ children }: { children: ReactNode }): ReactNode {
  useNeedNotifications(useNeeds().data);
  return <TitleCount value={useNeedCount()}>{children}</TitleCount>;
}
