import pg from "pg";
import type { Log } from "../log.ts";

export function createPool(config: pg.PoolConfig, log: Log): pg.Pool {
  const pool = new pg.Pool({ max: 20, connectionTimeoutMillis: 20_000, ...config });
  pool.on("error", (err) => log.info({ err }, "An idle database connection ended"));
  const lent = new WeakSet<pg.PoolClient>();
  pool.on("acquire", (client) => lent.add(client)).on("release", (_error, client) => lent.delete(client));
  pool.on("connect", (client) => {
    // A connection that breaks between the queries of a transaction emits this. The next query reports it.
    client.on("error", () => {});
    // Drizzle never gives back a connection whose `begin` fails, so each outage would shrink the pool for good.
    client.on("end", () => {
      if (!lent.has(client)) return;
      client.release(true);
      client.release = () => {};
    });
  });
  return pool;
}
