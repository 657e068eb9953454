import { Agent } from "node:http";
import type { Socket } from "node:net";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { secure } from "../../../base/egress/network.ts";

const HANDSHAKE_MS = 30_000;
const IDLE_MS = 10 * 60_000;

export type Verify = (plain: Socket, host: string) => Promise<Socket>;

/** `authorities` gives the PEM certificates that the server trusts beside Node's own. */
export function createVerifier(authorities: () => Promise<string>): Verify {
  // Reading all the roots takes tens of milliseconds.
  let trust: { extra: string; context?: SecureContext } = { extra: "" };
  return async (plain, host) => {
    const extra = await authorities();
    if (extra !== trust.extra) trust = { extra, context: createSecureContext({ ca: [...rootCertificates, extra] }) };
    // Said outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
    const strictly = { secureContext: trust.context, rejectUnauthorized: true };
    return secure(plain, host, AbortSignal.timeout(HANDSHAKE_MS), strictly);
  };
}

/** Sends requests one after another over `socket`, and never dials: only the gateway decides where to connect. */
export function agentOver(socket: Socket): Agent {
  const agent = new Agent({ keepAlive: true, maxSockets: 1, timeout: IDLE_MS });
  let used = false;
  agent.createConnection = (_options, fail) => {
    if (used || socket.destroyed) return void fail?.(new Error("it closed the connection"), socket);
    used = true;
    return socket;
  };
  return agent;
}
