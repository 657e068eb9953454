import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Db } from "../../base/db/db.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { Log } from "../../base/log.ts";
import { watchSandboxes } from "./sandboxes.ts";
import { addStoredCounts } from "./stored.ts";

export interface Metrics {
  contentType: string;
  /** In Prometheus's text format. */
  read(): Promise<string>;
  answered(labels: { method: string; route: string; status: number }, seconds: number): void;
  /** Counts an open socket, until the returned function is called. */
  opened(socket: string): () => void;
}

interface Dependencies {
  db: Db;
  bus: Bus;
  log: Log;
  version: string;
  maxAwake: number;
}

/** No label holds a task, a project or anything else of which there can be ever more. */
export function createMetrics({ db, bus, log, version, maxAwake }: Dependencies): Metrics {
  const registry = new Registry();
  const registers = [registry];
  // The default of 10 ms would keep an idle server waking.
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 200 });
  new Gauge({ name: "deskhand_info", help: "The version, as a label", labelNames: ["version"], registers }).set(
    { version },
    1,
  );
  new Gauge({ name: "deskhand_sandboxes_max_awake", help: "How many sandboxes may be awake at once", registers }).set(
    maxAwake,
  );
  const streams = new Gauge({ name: "deskhand_streams", help: "Open sockets", labelNames: ["kind"], registers });
  streams.set({ kind: "screen" }, 0);
  const requests = new Histogram({
    name: "deskhand_http_request_seconds",
    help: "Time taken to answer a request",
    labelNames: ["method", "route", "status"],
    buckets: [0.01, 0.05, 0.25, 1, 5, 30],
    registers,
  });
  watchSandboxes(registry, bus, log);
  const readStored = addStoredCounts(registry, db);

  return {
    contentType: registry.contentType,
    read: () => readStored().then(() => registry.metrics()),
    answered: (labels, seconds) => requests.observe(labels, seconds),
    opened(kind) {
      streams.inc({ kind });
      return () => streams.dec({ kind });
    },
  };
}
