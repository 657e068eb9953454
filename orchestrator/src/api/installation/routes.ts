import { type Author, type Installation, installationApi } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Bus } from "../../base/events/bus.ts";
import { installation } from "../../base/installation/tables.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";

export function installationRoutes(
  db: Db,
  bus: Bus,
  author: () => Promise<Author>,
  facts: Omit<Installation, "author">,
): Handler[] {
  const show = async () => ({ ...facts, author: await author() });
  return [
    handle(installationApi.show, show),
    handle(installationApi.update, async ({ body }) => {
      await db.update(installation).set({ author: body.author });
      bus.publish({ type: "changed", topic: "installation", id: null });
      return show();
    }),
  ];
}
