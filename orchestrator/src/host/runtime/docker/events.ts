import { addAbortSignal, type Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { Clients } from "./client.ts";
import { jsonLines } from "./json-lines.ts";
import { INSTALLATION_LABEL, labelFilter, SANDBOX_LABEL } from "./names.ts";

interface ContainerEvent {
  Actor?: { Attributes?: Record<string, string> };
}

interface Watch {
  clients: () => Promise<Clients>;
  installationId: string;
  /** Every sandbox that there is. Any of them may have changed while no one was listening. */
  listIds: () => Promise<string[]>;
  onChange: (id: string) => void;
}

export function watchEvents(watch: Watch): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  void (async () => {
    do {
      // An engine that is away shows up in `observe`; here there is nothing to do but try again.
      await follow(watch, signal).catch(() => {});
    } while (await delay(1000, true, { signal }).catch(() => false));
  })();
  return () => stopping.abort();
}

async function follow({ clients, installationId, listIds, onChange }: Watch, signal: AbortSignal): Promise<void> {
  const filters = {
    ...labelFilter({ [INSTALLATION_LABEL]: installationId }),
    type: ["container" as const],
    event: ["start", "die", "oom", "destroy"],
  };
  const { patient } = await clients();
  const events = (await patient.getEvents({ filters, abortSignal: signal })) as Readable;
  // An error before the loop below begins still surfaces there.
  addAbortSignal(signal, events).on("error", () => {});
  try {
    for (const id of await listIds()) if (!signal.aborted) onChange(id);
    for await (const event of jsonLines<ContainerEvent>(events)) {
      const id = event.Actor?.Attributes?.[SANDBOX_LABEL];
      if (id) onChange(id);
    }
  } finally {
    events.destroy();
  }
}
