import type { Transact } from "../../base/events/transact.ts";
import type { Job } from "../../base/jobs/jobs.ts";
import type { Roster } from "./roster.ts";
import { lockPeople } from "./store.ts";

/**
 * A commit whose answer is lost announces nothing, and would leave a role that was taken in force. This announces
 * whatever the roster has missed, so that all who follow those facts hear of it too.
 */
export function catchUpRoster(transact: Transact, roster: Roster): Job {
  return {
    name: "roster",
    everyMs: 30_000,
    settleMs: 100,
    wakesOn: (change) => change.type === "changed" && change.topic === "people",
    run: () =>
      transact(async (unit) => {
        await lockPeople(unit.tx);
        for (const fact of await roster.missed(unit.tx)) unit.announce(fact);
      }),
  };
}
