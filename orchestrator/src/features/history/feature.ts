import { Readable } from "node:stream";
import { TurnNumber, turnApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { present, wholeDiff } from "../changes/present.ts";
import type { Warner } from "../changes/warner.ts";
import { listTurns } from "./list.ts";
import { createOrigins } from "./origins.ts";
import { type HistoryNeeds, turnSides } from "./turn-sides.ts";

export function history(needs: HistoryNeeds & { warner: Warner }): Feature {
  const origins = createOrigins(needs);
  const sidesOf = ({ task, turn }: { task: string; turn: string }) => turnSides(needs, task, TurnNumber.parse(turn));
  const routes = [
    handle(turnApi.list, ({ params }) => listTurns(needs, params.task)),
    handle(turnApi.changes, async ({ params }) => {
      const all = await sidesOf(params);
      const [repositories, warnings] = await Promise.all([
        Promise.all(all.map((sides) => present(sides, sides, sides.to))),
        Promise.all(all.map((sides) => needs.warner.ofRange(sides, sides))),
      ]);
      return { repositories, warnings: warnings.flat() };
    }),
    handle(turnApi.diff, async ({ params }) => Readable.from(wholeDiff(await sidesOf(params)), { objectMode: false })),
    handle(turnApi.origins, ({ params, query, signal }) => origins(params.task, query, signal)),
  ];
  return { routes };
}
