import { addAbortSignal, type Readable } from "node:stream";
import type { Clients } from "./client.ts";
import { jsonLines } from "./json-lines.ts";
import { listSandboxes } from "./listing.ts";
import { INSTALLATION_LABEL, labelFilter, SANDBOX_LABEL } from "./names.ts";

interface ContainerEvent {
  Actor?: { Attributes?: Record<string, string> };
}

export async function followEvents(
  { docker, patient }: Clients,
  installationId: string,
  onChange: (id: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const filters = {
    ...labelFilter({ [INSTALLATION_LABEL]: installationId }),
    type: ["container" as const],
    event: ["start", "die", "oom", "destroy"],
  };
  const events = (await patient.getEvents({ filters, abortSignal: signal })) as Readable;
  // An error before the loop below begins still surfaces there.
  addAbortSignal(signal, events).on("error", () => {});
  try {
    // Any sandbox may have changed while no one was listening.
    for (const { id } of await listSandboxes(docker, installationId)) if (!signal.aborted) onChange(id);
    for await (const event of jsonLines<ContainerEvent>(events)) {
      const id = event.Actor?.Attributes?.[SANDBOX_LABEL];
      if (id) onChange(id);
    }
  } finally {
    events.destroy();
  }
}
