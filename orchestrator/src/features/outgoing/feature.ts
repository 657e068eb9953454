import type { Db } from "../../base/db/db.ts";
import { goesOut } from "../../base/events/outbox.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Job, Jobs } from "../../base/jobs/jobs.ts";
import { createLocks } from "../../base/locks.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Feature } from "../../work/feature.ts";
import { dropHappenings, type Happening, takeHappenings } from "./happenings.ts";
import { noteNeeds, type Views } from "./needs.ts";
import { createPoster, type Poster } from "./post.ts";

export interface Listener {
  hasSubscribers(): Promise<boolean>;
  /** Queues what is to be sent, in the transaction that takes the facts from the outbox. */
  take(tx: Db, happenings: Happening[]): Promise<void>;
  /** Woken once that has committed. */
  sender: Job;
}

/** The one reader of the outbox, for webhooks and notifications. It rests while nobody subscribes to either. */
export interface Relay {
  listen(listener: Listener): void;
  /** Runs the work that adds a subscriber. What needed a person before that is not news. */
  subscribe<T>(work: () => Promise<T>): Promise<T>;
}

interface Dependencies {
  db: Db;
  transact: Transact;
  jobs: Pick<Jobs, "wake">;
  settings: Pick<Settings, "privateHosts" | "proxy">;
  views: Views;
}

const AT_ONCE = 200;
const SWEEP_MS = 5 * 60_000;

export function outgoing(given: Dependencies): Feature & { relay: Relay; poster: Poster } {
  const { db, jobs, views } = given;
  const listeners: Listener[] = [];
  const changed = new Set<string>();
  const locks = createLocks();
  const inTurn = <T>(work: () => Promise<T>) => locks("", work);
  let awake = false;

  const pass: Job = {
    name: "outgoing-facts",
    settleMs: 100,
    wakesOn: ({ type }) => awake && goesOut(type),
    async run() {
      const more = await db.transaction(async (tx) => {
        const { happenings, more } = await takeHappenings(tx, AT_ONCE);
        if (happenings.length > 0) for (const { take } of listeners) await take(tx, happenings);
        return more;
      });
      for (const { sender } of listeners) jobs.wake(sender);
      return more ? 0 : undefined;
    },
  };

  const look: Job = {
    name: "outgoing-needs",
    settleMs: 1000,
    wakesOn: (change) => awake && change.type === "task" && Boolean(changed.add(change.taskId)),
    run: () =>
      inTurn(async () => {
        const taskIds = [...changed];
        changed.clear();
        try {
          if (taskIds.length > 0) await noteNeeds(given, await views.some(taskIds));
        } catch (error) {
          for (const id of taskIds) changed.add(id);
          throw error;
        }
      }),
  };

  async function recount(): Promise<void> {
    awake = (await Promise.all(listeners.map((listener) => listener.hasSubscribers()))).includes(true);
  }

  const sweep: Job = {
    name: "outgoing-sweep",
    everyMs: SWEEP_MS,
    atStart: true,
    // The needs of someone who has lost a role pass to others.
    wakesOn: ({ type }) => awake && (type === "role.changed" || type === "person.changed"),
    run: () =>
      inTurn(async () => {
        await recount();
        if (!awake) return dropHappenings(db);
        jobs.wake(pass);
        await noteNeeds(given, await views.needs());
      }),
  };

  return {
    poster: createPoster(given.settings),
    relay: {
      listen: (listener) => void listeners.push(listener),
      subscribe: (work) =>
        inTurn(async () => {
          const quietly = !awake;
          if (quietly) await dropHappenings(db);
          awake = true;
          await noteNeeds(given, await views.needs(), { quietly });
          return work();
        }),
    },
    start: recount,
    jobs: [pass, look, sweep],
  };
}
