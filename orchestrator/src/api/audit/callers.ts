import type { Actor } from "@deskhand/protocol";
import type { Transact } from "../../base/db/transact.ts";
import type { Caller } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";

export function createCallers(transact: Transact): (actor: Actor) => Caller {
  return (actor) => ({ actor, audit: (...entry) => transact((unit) => record(unit, actor, ...entry)) });
}
