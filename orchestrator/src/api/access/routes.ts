import { accessApi, shareApi, tokenApi } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import type { Guard } from "./guard.ts";
import type { Shares } from "./shares.ts";
import type { Tokens } from "./tokens.ts";

export function accessRoutes(
  transact: Transact,
  guard: Guard,
  tokens: Tokens,
  shares: Shares,
  publicUrl: string | undefined,
): Handler[] {
  const baseOf = ({ host }: { host: string }) => publicUrl ?? `http://${host}`;
  return [
    handle(accessApi.link, async ({ request, actor }) => {
      await transact((unit) => record(unit, "session.link", "Made a sign-in link."), actor);
      return { url: guard.signInLink(baseOf(request)) };
    }),
    handle(accessApi.signOut, async ({ reply }) => {
      reply.header("set-cookie", guard.signOut());
      return done();
    }),

    handle(tokenApi.list, () => tokens.list()),
    handle(tokenApi.create, ({ actor, body }) => tokens.create(actor, body)),
    handle(tokenApi.revoke, ({ actor, params }) => tokens.revoke(actor, params.token).then(done)),

    handle(shareApi.list, ({ query }) => shares.list(query.task)),
    handle(shareApi.create, async ({ actor, params, body, request }) => {
      const { code, ...share } = await shares.create(actor, params.task, body.seconds);
      // A browser sends no fragment, so the code stays out of proxies' logs.
      return { ...share, url: `${baseOf(request)}/view#${code}` };
    }),
    handle(shareApi.revoke, ({ actor, params }) => shares.revoke(actor, params.share).then(done)),
    handle(shareApi.open, async ({ request, reply, body }) => {
      const { cookie, taskId, expiresAt } = guard.openView(request.raw, body.code);
      reply.header("set-cookie", cookie);
      return { taskId, expiresAt: expiresAt.toISOString() };
    }),
  ];
}
