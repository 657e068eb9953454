import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** Longer than the holder takes to come back after a restart of Postgres, so that it mostly keeps its place. */
const STANDBY_POLL_MS = 1000;
/**
 * Postgres frees the lock of a holder that is cut off, which must learn of that too, or two would be active when the
 * network is back. Node adds ten probes a second apart, so both ends give up after about 25 s.
 */
const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 15_000 };
/** A connection that was begun during an outage can hang for minutes after it. */
const REGAIN_TIMEOUT_MS = 10_000;

export interface ActiveLock {
  /** Settles if another orchestrator took the lock while the database was out of reach. */
  lost: Promise<void>;
  release(): Promise<void>;
}

/** Takes the lock that makes this orchestrator the active one, and takes it again after Postgres restarts. */
export async function takeActiveLock(config: pg.ClientConfig): Promise<ActiveLock | null> {
  let holder = await tryLock(config);
  if (!holder) return null;
  let released = false;

  async function hold(): Promise<void> {
    while (holder && !released) {
      await holder.ended;
      holder = await regain();
    }
    if (released) await new Promise(() => {});
  }

  async function regain(): Promise<Holder | null> {
    // Our own broken connection may hold the lock for a moment more, so one refusal proves nothing.
    for (let refusals = 0; refusals < 10 && !released; await sleep(300)) {
      const next = await tryLock({ ...config, connectionTimeoutMillis: REGAIN_TIMEOUT_MS }).catch(() => undefined);
      if (next) return next;
      if (next === null) refusals += 1;
    }
    return null;
  }

  return {
    lost: hold(),
    async release() {
      released = true;
      await holder?.client.end();
    },
  };
}

/** Waits its turn. A database that is away meanwhile is waited for too. */
export async function awaitActiveLock(config: pg.ClientConfig): Promise<ActiveLock> {
  for (;;) {
    await sleep(STANDBY_POLL_MS);
    const lock = await takeActiveLock(config).catch(() => null);
    if (lock) return lock;
  }
}

interface Holder {
  client: pg.Client;
  ended: Promise<void>;
}

async function tryLock(config: pg.ClientConfig): Promise<Holder | null> {
  const client = new pg.Client({ ...config, ...KEEP_ALIVE });
  const ended = new Promise<void>((resolve) => client.on("error", () => resolve()).on("end", resolve));
  await client.connect();
  let held = false;
  try {
    // Or a holder whose machine vanished would keep the lock for the two hours of the system's default.
    await client.query("set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3");
    held = (await client.query("select 1 where pg_try_advisory_lock(hashtext('deskhand:active'))")).rowCount === 1;
    return held ? { client, ended } : null;
  } finally {
    if (!held) await client.end();
  }
}
