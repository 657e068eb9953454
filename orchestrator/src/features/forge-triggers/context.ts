import type { Db } from "../../base/db/db.ts";
import type { Log } from "../../base/log.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { ForgeClient } from "../../services/forges/clients/client.ts";
import type { Forges } from "../../services/forges/forges.ts";
import type { RepositoryRow } from "../../work/projects/tables.ts";
import type { QueueNeeds } from "../automations/queue.ts";
import type { AutomationRow } from "../automations/tables.ts";

/** What the parts of this folder share. */
export interface Context extends QueueNeeds {
  db: Db;
  log: Log;
  settings: Pick<Settings, "forgePollSeconds">;
  forges: Pick<Forges, "locate" | "ask">;
  /** Where a person opens the pages. */
  pagesUrl: string;
}

/** One automation's eye on one repository. */
export interface Watch {
  automation: AutomationRow;
  repository: RepositoryRow;
  path: string;
  client: ForgeClient;
}
