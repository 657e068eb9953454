import { accessApi, shareApi } from "@deskhand/protocol";
import type { Transact } from "../../base/events/transact.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import type { Guard } from "./guard.ts";
import type { Sessions } from "./sessions.ts";

export function sessionRoutes(
  transact: Transact,
  guard: Guard,
  sessions: Sessions,
  baseOf: (host: string) => string,
  signedOut: () => void,
): Handler[] {
  return [
    handle(accessApi.link, async ({ request, actor }) => {
      await transact((unit) => record(unit, "session.link", "Made a sign-in link."), actor);
      return { url: sessions.signInLink(baseOf(request.host)) };
    }),
    handle(accessApi.signOut, async ({ reply }) => {
      reply.header("set-cookie", sessions.signOut());
      signedOut();
      return done();
    }),
    handle(shareApi.open, async ({ request, reply, body }) => {
      const { cookie, taskId, expiresAt } = guard.openView(request.raw, body.code);
      reply.header("set-cookie", cookie);
      return { taskId, expiresAt: expiresAt.toISOString() };
    }),
  ];
}
