import { accessApi, shareApi, tokenApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Guard } from "./guard.ts";
import type { Shares } from "./shares.ts";
import type { Tokens } from "./tokens.ts";

const DONE = { ok: true as const };

export function accessRoutes(guard: Guard, tokens: Tokens, shares: Shares, publicUrl: string | undefined): Handler[] {
  const baseOf = ({ host }: { host: string }) => publicUrl ?? `http://${host}`;
  return [
    handle(accessApi.link, async ({ request, audit }) => {
      await audit("session.link", "Made a sign-in link.");
      return { url: guard.signInLink(baseOf(request)) };
    }),
    handle(accessApi.signOut, async ({ reply }) => {
      reply.header("set-cookie", guard.signOut());
      return DONE;
    }),

    handle(tokenApi.list, () => tokens.list()),
    handle(tokenApi.create, ({ actor, body }) => tokens.create(actor, body)),
    handle(tokenApi.revoke, ({ actor, params }) => tokens.revoke(actor, params.token).then(() => DONE)),

    handle(shareApi.list, ({ query }) => shares.list(query.task)),
    handle(shareApi.create, async ({ actor, params, body, request }) => {
      const { code, ...share } = await shares.create(actor, params.task, body.seconds);
      // A browser sends no fragment, so the code stays out of proxies' logs.
      return { ...share, url: `${baseOf(request)}/view#${code}` };
    }),
    handle(shareApi.revoke, ({ actor, params }) => shares.revoke(actor, params.share).then(() => DONE)),
    handle(shareApi.open, async ({ request, reply, body }) => {
      const { cookie, taskId, expiresAt } = guard.openView(request.raw, body.code);
      reply.header("set-cookie", cookie);
      return { taskId, expiresAt: expiresAt.toISOString() };
    }),
  ];
}
