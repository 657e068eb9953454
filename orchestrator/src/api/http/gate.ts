import { type Access, isOutside, NOBODY } from "@deskhand/protocol";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { UserError } from "../../base/errors.ts";
import type { Drain } from "../../base/routes/drain.ts";
import type { Caller } from "../../base/routes/handler.ts";
import type { Guard } from "../access/guard.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** `probe` asks for nothing, not even our Host, and so must tell nothing. */
    access?: Access | "probe";
  }
}

/** Anyone may call a public route, and could otherwise hold a connection for ever by never ending its body. */
const PUBLIC_BODY_MS = 30_000;

/** A rule that is about a parameter must be about one that the path has, and that can be looked up. */
export function assertRule(guard: Guard, access: Access | undefined, what: string): asserts access is Access {
  if (access === "public") return;
  if (!access?.permission) throw new Error(`${what} has no access rule`);
  const { about } = access;
  if (isOutside(about)) return;
  if (!what.split("/").includes(`:${about}`)) throw new Error(`${what} has a rule about :${about}, which it lacks`);
  if (!guard.locates(about)) throw new Error(`${what} has a rule about :${about}, which has no locator`);
}

export const taskIdOf = ({ params }: FastifyRequest): string | undefined => (params as { task?: string } | null)?.task;

/** Every route added from now on must name its rule, which is checked before the body is read. Returns who called. */
export function addGate(server: FastifyInstance, guard: Guard, drain: Drain): (request: FastifyRequest) => Caller {
  const callers = new WeakMap<FastifyRequest, Caller>();
  server.addHook("onRoute", (route) => {
    const access = route.config?.access;
    if (access === "probe") return;
    assertRule(guard, access, `${route.method} ${route.url}`);
    route.onRequest = async (request, { raw: response }) => {
      const caller = await guard.check(request.raw, access, request.params as Record<string, string>);
      callers.set(request, caller);
      const isRead = request.method === "GET" || request.method === "HEAD";
      const cut = () => response.destroy();
      // A change that has arrived whole is made anyway, and may be the very one that ends its caller's access.
      const end = () => (isRead || !request.raw.complete || response.headersSent) && cut();
      // Its caller left while the rule was checked, so no "close" will follow.
      if (response.closed) throw new UserError("gone", "The caller has gone.");
      caller.ended?.addEventListener("abort", end);
      response.once("close", () => caller.ended?.removeEventListener("abort", end));
      // A read can be asked for again, and may be one that waits, so the drain neither refuses nor waits for it.
      if (isRead) return;
      if (access === "public") {
        const deadline = setTimeout(() => request.raw.complete || cut(), PUBLIC_BODY_MS);
        response.once("close", () => clearTimeout(deadline));
      }
      if (!drain.begun) return drain.track(response);
      const details = { retryAfter: 5 };
      throw new UserError("stopping", "Deskhand is stopping. Try again in a moment.", { status: 503, details });
    };
  });
  return (request) =>
    callers.get(request) ?? {
      subject: NOBODY,
      thing: "self",
      actor: { kind: "stranger", name: "Unknown", address: null },
    };
}
