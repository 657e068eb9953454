import { SandboxState, Stage } from "@deskhand/protocol";
import { count, eq } from "drizzle-orm";
import { Counter, Gauge, type Registry } from "prom-client";
import type { Db } from "../../base/db/db.ts";
import { recordedBytes } from "../../features/recordings/queries.ts";
import { usageByModel } from "../../services/models/usage/sums.ts";
import { sandboxes } from "../../work/sandboxes/tables.ts";
import { tasks } from "../../work/tasks/tables.ts";

const TOKEN_KINDS = {
  input: "input",
  cacheRead: "cache_read",
  cacheWrite: "cache_write",
  output: "output",
  estimated: "estimated",
} as const;

/** The figures that Postgres holds. Returns a function that reads them anew, for each scrape. */
export function addStoredCounts(registry: Registry, db: Db): () => Promise<void> {
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name, help, labelNames, registers: [registry] });
  const up = gauge("deskhand_database_up", "Whether the database answered. If not, its figures are the last ones read");
  const byStage = gauge("deskhand_tasks", "Tasks in each stage", "stage");
  const byState = gauge("deskhand_sandboxes", "Tasks' sandboxes in each state", "state");
  const queued = gauge("deskhand_queue_depth", "Sandboxes that wait for room to start");
  const recorded = gauge("deskhand_recordings_bytes", "The size of all recordings");
  const counter = (name: string, help: string, ...labels: string[]) =>
    new Counter({ name, help, labelNames: ["provider", "model", ...labels], registers: [registry] });
  const tokens = counter("deskhand_model_tokens_total", "Tokens used since the installation began", "kind");
  const requests = counter("deskhand_model_requests_total", "Requests to models since the installation began");

  async function read(): Promise<void> {
    const [stages, states, models, bytes] = await Promise.all([
      db.select({ key: tasks.stage, total: count() }).from(tasks).where(eq(tasks.trial, false)).groupBy(tasks.stage),
      db.select({ key: sandboxes.state, total: count() }).from(sandboxes).groupBy(sandboxes.state),
      usageByModel(db),
      recordedBytes(db),
    ]);
    const totalOf = (rows: { key: string; total: number }[], key: string) =>
      rows.find((row) => row.key === key)?.total ?? 0;
    for (const stage of Stage.options) byStage.set({ stage }, totalOf(stages, stage));
    for (const state of SandboxState.options) byState.set({ state }, totalOf(states, state));
    queued.set(totalOf(states, "queued"));
    recorded.set(bytes);
    tokens.reset();
    requests.reset();
    for (const { provider, model, usage } of models) {
      requests.inc({ provider, model }, usage.requests);
      for (const [field, kind] of Object.entries(TOKEN_KINDS)) {
        tokens.inc({ provider, model, kind }, usage[field as keyof typeof TOKEN_KINDS]);
      }
    }
  }

  return () =>
    read().then(
      () => up.set(1),
      () => up.set(0),
    );
}
