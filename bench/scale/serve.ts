// The real orchestrator, on its own Postgres, with the simulated runtime in place of an engine.
import { join } from "node:path";
import { listen } from "../../orchestrator/src/api/http/listener.ts";
import { startApp } from "../../orchestrator/src/app/server/app.ts";
import { createDb } from "../../orchestrator/src/base/db/db.ts";
import { migrate } from "../../orchestrator/src/base/db/migrate.ts";
import { createPool } from "../../orchestrator/src/base/db/pool.ts";
import { loadIdentity, makeHome } from "../../orchestrator/src/base/installation/home.ts";
import { createLog } from "../../orchestrator/src/base/log.ts";
import { readSettings } from "../../orchestrator/src/base/settings/settings.ts";
import { startEmbeddedPostgres } from "../../orchestrator/src/host/postgres/embedded.ts";
import { answerWithHolds } from "./holds.ts";
import { simulatedRuntime } from "./runtime.ts";

const settings = readSettings(process.env);
const log = createLog(settings.logLevel);
await makeHome(settings.home);
const postgres = await startEmbeddedPostgres(settings);
const database = postgres.config;
let close = async () => {};
const end = () => void close().finally(() => postgres.stop().finally(() => process.exit()));
process.once("disconnect", end).on("SIGINT", () => {});

answerWithHolds();

try {
  const pool = createPool(database, log);
  await migrate(pool);
  const db = createDb(pool);
  const identity = await loadIdentity(settings.home, db);
  const runtime = simulatedRuntime(join(settings.home, "..", "desks.sock"));
  const app = await startApp({ settings, log, db, database, identity, runtime, pagesUrl: "" });
  close = () => app.drain().then(app.close);
  const listener = await listen("127.0.0.1", 0);
  listener.serve(app);
  process.on("unhandledRejection", (err) => log.error({ err }, "A failure went unhandled"));
  process.send?.({ port: listener.port, database });
} catch (error) {
  console.error(error);
  end();
}
