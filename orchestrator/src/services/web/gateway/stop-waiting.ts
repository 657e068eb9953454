import { HeldHosts, MAX_LINE_BYTES, readAll, STOP_WAITING } from "@deskhand/protocol/link";
import { type OutwardHandler, refusePages } from "../../../base/outward.ts";
import { readInput } from "../../../base/routes/input.ts";
import type { Gate } from "../network/gate.ts";

/** Lets a sandbox give up its own held requests, which its browser cannot do for one part of a page. */
export function withStopWaiting(gateway: OutwardHandler, gate: Pick<Gate, "stopWaiting">): OutwardHandler {
  return {
    ...gateway,
    async request(caller, request, response) {
      if (request.method !== "POST" || request.url !== STOP_WAITING) return gateway.request(caller, request, response);
      refusePages(request);
      const { hosts } = readInput(HeldHosts, await readAll(request, MAX_LINE_BYTES));
      const held: HeldHosts = { hosts: hosts.filter((host) => gate.stopWaiting(caller.taskId, host)) };
      response.end(JSON.stringify(held));
    },
  };
}
