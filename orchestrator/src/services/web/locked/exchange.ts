import { type Agent, type IncomingMessage, type ServerResponse, request as send } from "node:http";
import { createMasker } from "@deskhand/protocol/link";
import { type Destination, readAuthority } from "../../../base/egress/address.ts";
import { describeFault } from "../../../base/egress/client.ts";
import { HOP_BY_HOP, passOn } from "../../../base/egress/relay.ts";
import { UserError } from "../../../base/errors.ts";
import { spellHost } from "../../secrets/hosts.ts";
import type { Unlocked } from "../../secrets/secrets.ts";
import { passMasked } from "./reply.ts";
import { substitute } from "./substitute.ts";

/** The way to a locked host, and what may be sent along it. */
export interface Far {
  destination: Destination;
  secure: boolean;
  agent: Agent;
  /** Read for each request, so that a change holds on an open connection too. */
  secrets(): Promise<Unlocked[]>;
  /** Why no secret may go with a request for this path and query. */
  objection(target: string): Promise<string | undefined>;
}

/** A range could cut a value into pieces that no mask knows. */
const NOT_SENT = /^(host|range|if-range|accept-encoding)$/;

const refusal = (message: string, status = 403) => new UserError("locked_host", message, { status });

function refuseUnmaskable({ method, headers }: IncomingMessage, target: string, host: string): void {
  if (!target.startsWith("/")) throw refusal(`Ask ${host} for a path, not for a whole address.`, 400);
  if (method === "TRACE" || /websocket/i.test(headers.upgrade ?? "")) {
    throw refusal(`${host} has a secret locked to it, so Deskhand carries no WebSocket or TRACE to it.`, 501);
  }
}

/** Another name would hand the secret to another site on the same address. */
function refuseOtherSite({ headers }: IncomingMessage, { host }: Destination): void {
  if (headers.host === undefined || readAuthority(headers.host)?.host === host) return;
  throw refusal(`This connection leads to ${host}, and the request names another host.`, 421);
}

async function relay(far: Far, target: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const host = spellHost(far.destination, far.secure).replace("http://", "");
  refuseUnmaskable(request, target, host);
  refuseOtherSite(request, far.destination);
  const secrets = await far.secrets();
  const passing = Object.entries(request.headers).filter(([name]) => !HOP_BY_HOP.test(name) && !NOT_SENT.test(name));
  const head = substitute({ target, headers: Object.fromEntries(passing) }, secrets);
  for (const { name, problem } of head.used) {
    const why = problem ?? (await far.objection(target));
    if (why) throw refusal(`Deskhand did not send ${name} to ${host}. ${why}`);
  }
  if (response.destroyed) return;

  const masker = createMasker(secrets.map(({ value, placeholder }) => ({ value, mask: placeholder })));
  const outgoing = send({
    agent: far.agent,
    method: request.method,
    path: head.target,
    headers: {
      host,
      ...head.headers,
      "accept-encoding": /gzip/i.test(String(request.headers["accept-encoding"])) ? "gzip, br" : "identity",
    },
  });

  try {
    await passMasked(await passOn(request, outgoing), response, masker);
  } catch (error) {
    outgoing.destroy();
    if (error instanceof UserError) throw error;
    throw refusal(`Deskhand cannot reach ${host}: ${masker.text(describeFault(error))}.`, 502);
  }
}

/** Carries one request to a locked host, and its reply back. A `UserError` is told to the sandbox. */
export async function exchange(
  far: Far,
  target: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  try {
    await relay(far, target, request, response);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (response.headersSent) return void response.destroy();
    response.writeHead(error.status, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    response.end(`${error.message}\n`);
  }
}
