import { ACCESS_RULES, type Access } from "@deskhand/protocol";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { UserError } from "../../base/errors.ts";
import type { Drain } from "../../base/routes/drain.ts";
import type { Guard, Pass } from "../access/guard.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** `probe` asks for nothing, not even our Host, and so must tell nothing. */
    access?: Access | "probe";
  }
}

/** Anyone may call a public route, and could otherwise hold a connection for ever by never ending its body. */
const PUBLIC_BODY_MS = 30_000;

export function assertRule(access: unknown, what: string): void {
  if (!ACCESS_RULES.some((rule) => rule === access)) throw new Error(`${what} has no access rule`);
}

export const taskIdOf = ({ params }: FastifyRequest): string | undefined => (params as { task?: string } | null)?.task;

/** Every route added from now on must name its rule, which is checked before the body is read. Returns who called. */
export function addGate(server: FastifyInstance, guard: Guard, drain: Drain): (request: FastifyRequest) => Pass {
  const passes = new WeakMap<FastifyRequest, Pass>();
  server.addHook("onRoute", (route) => {
    const access = route.config?.access;
    if (access === "probe") return;
    assertRule(access, `${route.method} ${route.url}`);
    route.onRequest = async (request, { raw: response }) => {
      const { actor, ended } = guard.check(request.raw, access as Access, taskIdOf(request));
      passes.set(request, { actor, ended });
      const cut = () => response.destroy();
      ended?.addEventListener("abort", cut);
      response.once("close", () => ended?.removeEventListener("abort", cut));
      // A read can be asked for again, and may be one that waits, so the drain neither refuses nor waits for it.
      if (request.method === "GET" || request.method === "HEAD") return;
      if (access === "public") {
        const deadline = setTimeout(() => request.raw.complete || cut(), PUBLIC_BODY_MS);
        response.once("close", () => clearTimeout(deadline));
      }
      if (!drain.begun) return drain.track(response);
      const details = { retryAfter: 5 };
      throw new UserError("stopping", "Deskhand is stopping. Try again in a moment.", { status: 503, details });
    };
  });
  return (request) => passes.get(request) ?? { actor: { kind: "stranger", name: "Unknown", address: null } };
}
