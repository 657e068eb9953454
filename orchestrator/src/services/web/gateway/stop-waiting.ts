import { HeldHosts, MAX_LINE_BYTES, readAll, STOP_WAITING } from "@deskhand/protocol/link";
import { invalidInput, UserError } from "../../../base/errors.ts";
import type { OutwardHandler } from "../../../base/outward.ts";
import type { Gate } from "../network/gate.ts";

/** Lets a sandbox give up its own held requests, which its browser cannot do for one part of a page. */
export function withStopWaiting(gateway: OutwardHandler, gate: Pick<Gate, "stopWaiting">): OutwardHandler {
  return {
    ...gateway,
    async request(caller, request, response) {
      if (request.method !== "POST" || request.url !== STOP_WAITING) return gateway.request(caller, request, response);
      // A page in the sandbox's browser can reach this port too, and always says where it is from.
      if (request.headers.origin) throw new UserError("wrong_origin", "Pages may not use this.", { status: 403 });
      const { hosts } = await readAll(request, MAX_LINE_BYTES)
        .then((body) => HeldHosts.parse(JSON.parse(body.toString())))
        .catch((error) => Promise.reject(invalidInput(error)));
      const held: HeldHosts = { hosts: hosts.filter((host) => gate.stopWaiting(caller.taskId, host)) };
      response.end(JSON.stringify(held));
    },
  };
}
