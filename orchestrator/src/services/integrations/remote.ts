import type { CallToolResult } from "@modelcontextprotocol/client";
import { messageOf, UserError } from "../../base/errors.ts";
import { authorize } from "./authorize.ts";
import { createFetch, type Egress } from "./fetch.ts";
import { type Held, type Holder, secretsOf, withGrant } from "./held.ts";
import { maskJson } from "./mask.ts";
import { beginSignIn, finishSignIn } from "./oauth.ts";
import { isSessionLost, openSession, sparesSession } from "./session.ts";
import { createSessions } from "./sessions.ts";

export interface Target {
  url: string;
  trusted: boolean;
  holder: Holder;
}
export type Remotes = ReturnType<typeof createRemotes>;

const MAX_COMPLAINT = 500;

/** Masks a result, or the failure, with what was held both before and after. All that a server says passes here. */
async function masked<T>({ url, holder }: Target, work: (held: Held) => Promise<T>): Promise<T> {
  const before = await holder.read();
  // If the integration was removed meanwhile, this throws: a token renewed in between would be unknown.
  const secrets = async () => [...secretsOf(before), ...secretsOf(await holder.read())];
  const result = await work(before).catch(async (error: unknown) => {
    // The JSON parser quotes a few characters, which could be part of a token.
    const words = error instanceof SyntaxError ? "its reply is not JSON" : messageOf(error) || String(error);
    const said = maskJson(words, await secrets()).replace(/[\s\p{Cc}]+/gu, " ");
    if (error instanceof UserError) throw new UserError(error.code, said, { status: error.status });
    const complaint = said.slice(0, MAX_COMPLAINT).replace(/\.? ?$/, ".");
    throw new UserError("integration_failed", `${new URL(url).host} failed: ${complaint}`, { status: 502 });
  });
  return maskJson(result, await secrets());
}

/** All contact with remote MCP servers. It is loaded at first need, since the SDK is heavy. */
export function createRemotes(egress: Egress) {
  const sessions = createSessions(sparesSession);
  const remoteOf = ({ url, trusted }: Target) => ({ url, fetch: createFetch(egress, url, trusted) });
  const open = (target: Target) => openSession(target.url, authorize(remoteOf(target), target.holder));

  return {
    listTools: (target: Target) =>
      masked(target, async () => {
        const session = await open(target);
        return session.listTools().finally(session.close);
      }),

    /** Calls with the same `key` share a session, and whatever the server keeps in it. */
    call: (target: Target, key: string, tool: string, input: Record<string, unknown>, signal: AbortSignal) =>
      masked(target, (): Promise<CallToolResult> => {
        const attempt = () =>
          sessions.use(
            key,
            () => open(target),
            (session) => session.call(tool, input, signal),
          );
        return attempt().catch((error: unknown) => (isSessionLost(error) ? attempt() : Promise.reject(error)));
      }),

    beginSignIn: (target: Target, id: string, redirectUrl: string) =>
      masked(target, async (held) => {
        const { url, pending } = await beginSignIn(remoteOf(target), held, { id, redirectUrl }).catch((error) => {
          if (!/dynamic client registration/.test(messageOf(error))) throw error;
          const remedy = `Register an app there with the callback ${redirectUrl}, and give its client id.`;
          throw new UserError("client_needed", `This server registers no OAuth clients itself. ${remedy}`);
        });
        await target.holder.change(async (current) => ({ ...current, pending }));
        return url;
      }),

    finishSignIn: (target: Target, pending: NonNullable<Held["pending"]>, code: string, issuer?: string) =>
      masked(target, async () => {
        const grant = await finishSignIn(remoteOf(target), pending, code, issuer);
        await target.holder.change(async (held) => withGrant(held, grant));
      }),

    close: sessions.close,
  };
}
