import { RelayedCall, type RelayedTool, readUpTo } from "@deskhand/protocol/link";
import { createPlaces } from "../../base/bounds.ts";
import { UserError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import { type Caller, type OutwardHandler, refusePages } from "../../base/outward.ts";
import { atMost } from "../../base/patience.ts";
import type { Reporter } from "../../work/threads/reporter.ts";
import { isSignedOut } from "./held.ts";
import { relayedName } from "./names.ts";
import type { Store } from "./store.ts";
import { type IntegrationRow, toolsOf } from "./tables.ts";

/** The sandboxes' side of integrations. */
export interface Relay extends OutwardHandler {
  /** The tools for a starting sandbox. */
  offer(task: { id: string; projectId: string }): Promise<RelayedTool[]>;
  /** The same as they were last listed, for a spare. */
  known(projectId: string): Promise<RelayedTool[]>;
}

const MAX_CALLS = 8;
const MAX_CALL_BYTES = 4 * 1024 * 1024;
const FRESH_MS = 10 * 60_000;
/** How long a start waits for a fresh list, before it goes with the last one. */
const LISTING_MS = 1000;

const offered = (row: IntegrationRow) => toolsOf(row).filter(({ name }) => !row.withheld.includes(name));
const relayed = (row: IntegrationRow): RelayedTool[] =>
  offered(row).map(({ name, ...rest }) => ({
    ...rest,
    name: relayedName(row.name, name),
    integration: row.name,
    tool: name,
  }));

export function createRelay(store: Store, { reporter, log }: { reporter: Pick<Reporter, "notice">; log: Log }): Relay {
  const takePlace = createPlaces(MAX_CALLS);
  const warn = (taskId: string, { id, name }: IntegrationRow, text: string) =>
    reporter.notice(taskId, "warning", `The integration ${name} cannot be used. ${text}`, `integration:${id}`);

  async function call({ taskId, projectId }: Caller, { integration, tool, input }: RelayedCall, signal: AbortSignal) {
    const row = await store.find(projectId, integration);
    if (!offered(row).some(({ name }) => name === tool)) {
      throw new UserError("tool_withheld", `${integration} does not offer ${tool} to this project.`, { status: 403 });
    }
    try {
      await store.refuseRepositoryToken(store.open(row));
      const remotes = await store.remotes();
      await store.noteCall(taskId, integration, tool);
      const result = await remotes.call(store.targetOf(row), `${taskId} ${row.id}`, tool, input, signal);
      if (row.problem) await store.update(row, { problem: null });
      return result;
    } catch (error) {
      if (error instanceof UserError && ["integration_refused", "repository_credential"].includes(error.code)) {
        await store.update(row, { problem: error.message });
        await warn(taskId, row, error.message);
      }
      throw error;
    }
  }

  return {
    async offer({ id: taskId, projectId }) {
      let rows = await store.all(projectId);
      const signedOut = rows.filter((row) => isSignedOut(store.open(row)));
      for (const row of signedOut) await warn(taskId, row, "Sign in to it in the project's Settings → Integrations.");
      const stale = rows.filter((row) => !signedOut.includes(row) && Date.now() - Number(row.checkedAt) > FRESH_MS);
      if (stale.length > 0) {
        const checks = Promise.all(stale.map(store.check)).then(
          () => {},
          (err: unknown) => log.warn({ err, taskId }, "Could not list an integration's tools"),
        );
        await atMost(LISTING_MS, checks);
        rows = await store.all(projectId);
      }
      return rows.flatMap(relayed);
    },

    known: async (projectId) => (await store.all(projectId)).flatMap(relayed),

    async request(caller, request, response) {
      refusePages(request);
      const release = takePlace(caller.taskId);
      if (!release) throw new UserError("busy", `A task may make ${MAX_CALLS} such calls at once.`, { status: 429 });
      const gone = new AbortController();
      response.once("close", () => response.writableEnded || gone.abort());
      try {
        const { bytes, whole } = await readUpTo(request.iterator({ destroyOnReturn: false }), MAX_CALL_BYTES);
        if (!whole) throw new UserError("too_large", "A tool's input may be 4 MB at most.", { status: 413 });
        const asked = RelayedCall.safeParse(parseJson(bytes)).data;
        if (!asked) throw new UserError("bad_request", "A call names an integration, a tool and its input, in JSON.");
        const result = JSON.stringify(await call(caller, asked, gone.signal));
        response.writeHead(200, { "content-type": "application/json" }).end(result);
      } finally {
        request.resume();
        release();
      }
    },
  };
}
