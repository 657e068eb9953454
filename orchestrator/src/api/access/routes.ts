import { shareApi } from "@deskhand/protocol";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Guard } from "./guard.ts";

export function openViewRoute(guard: Guard): Handler {
  return handle(shareApi.open, async ({ request, reply, body }) => {
    const { cookie, taskId, expiresAt } = guard.openView(request.raw, body.code);
    reply.header("set-cookie", cookie);
    return { taskId, expiresAt: expiresAt.toISOString() };
  });
}
