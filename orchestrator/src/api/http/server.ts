import type { IncomingMessage, ServerResponse } from "node:http";
import { API_PREFIX, type Failure, may, requestBounds, type Socket } from "@deskhand/protocol";
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from "fastify";
import { codeOf, UserError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { Drain } from "../../base/routes/drain.ts";
import type { Caller, Handler } from "../../base/routes/handler.ts";
import { checkInput, readJson } from "../../base/routes/input.ts";
import type { Guard } from "../access/guard.ts";
import type { Sessions } from "../access/sessions.ts";
import type { Health } from "../installation/health.ts";
import type { Metrics } from "../metrics/metrics.ts";
import { explain } from "./failure.ts";
import { isFollowedLink, sendFailurePage } from "./failure-page.ts";
import { addGate, taskIdOf } from "./gate.ts";
import { describeApi } from "./openapi.ts";
import { servePages } from "./pages.ts";

interface Dependencies {
  log: Log;
  guard: Guard;
  sessions: Sessions;
  handlers: Handler[];
  /** For the API's description. */
  sockets: Socket[];
  version: string;
  home: string;
  previewDomain: string;
  health: Health;
  drain: Drain;
  metrics: Pick<Metrics, "contentType" | "read" | "answered">;
}

const { bodyBytes, publicBodyBytes, pathPartLength } = requestBounds;

export async function createHttp(
  dependencies: Dependencies,
): Promise<(request: IncomingMessage, response: ServerResponse) => void> {
  const { log, guard, sessions, handlers, sockets, version, home, health, drain, metrics } = dependencies;
  const server = fastify({ bodyLimit: bodyBytes, routerOptions: { maxParamLength: pathPartLength } });
  server.addContentTypeParser("application/json", { parseAs: "buffer" }, async (_: FastifyRequest, body: Buffer) =>
    readJson(body),
  );

  server.setErrorHandler(async (error, request, reply) => {
    const isTooLarge = codeOf(error) === "FST_ERR_CTP_BODY_TOO_LARGE";
    const known = isTooLarge ? tooLarge(request) : await explain(error, home);
    if (!known)
      log.error({ err: error, route: request.routeOptions.url, taskId: taskIdOf(request) }, "A request failed");
    const { status, code, message, details } =
      known ?? new UserError("internal", "Deskhand failed to answer. The server's log has the cause.", { status: 500 });
    if (details instanceof Object && "retryAfter" in details) reply.header("retry-after", details.retryAfter);
    if (isFollowedLink(request)) return sendFailurePage(reply.status(status), message, details);
    return reply
      .status(status)
      .type("application/json")
      .send({ error: { code, message, details } } satisfies Failure);
  });
  server.addHook("onRequest", async (_request, reply) => {
    reply.headers({ "x-content-type-options": "nosniff", "x-frame-options": "DENY", "referrer-policy": "no-referrer" });
  });
  server.addHook("onResponse", async (request, { statusCode: status, elapsedTime: ms }) => {
    // The pattern, since a path or a query can hold a secret.
    const { method, routeOptions } = request;
    const route = routeOptions.url ?? "/*";
    metrics.answered({ method, route, status }, ms / 1000);
    log.debug({ method, route, status, ms: Math.round(ms), taskId: taskIdOf(request) }, "A request was answered");
  });
  // Before the gate: the pages are the same for everyone, and hold no data.
  await servePages(server, dependencies.previewDomain);
  const callerOf = addGate(server, guard, drain);

  const probes = { "/livez": async () => null, "/readyz": health.ready, "/healthz": health.healthy };
  for (const [path, probe] of Object.entries(probes)) {
    server.get(path, { config: { access: "probe" } }, async (_request, reply) => {
      const problem = await probe();
      return reply.status(problem ? 503 : 200).send(problem ? { ok: false, problem } : { ok: true });
    });
  }
  server.get("/metrics", { config: { access: may("metrics", "installation") } }, async (_request, reply) => {
    const text = await metrics.read();
    return reply.type(metrics.contentType).send(text);
  });
  server.get<{ Querystring: { code?: unknown } }>(
    "/sign-in",
    { config: { access: "public" } },
    async ({ raw, query }, reply) => {
      const cookie = await sessions.signIn(raw, String(query.code));
      if (cookie) reply.header("set-cookie", cookie);
      return reply.redirect("/");
    },
  );
  const routes = handlers.map(({ route }) => route);
  server.get(`${API_PREFIX}/openapi.json`, { config: { access: may("read", "installation") } }, async () =>
    describeApi(routes, sockets, version),
  );

  for (const handler of handlers.filter(({ route }) => !route.upload)) register(server, callerOf, handler);
  await server.register(async (raw) => {
    // Whatever type it claims, the body is left unread for the handler.
    raw.removeAllContentTypeParsers();
    raw.addContentTypeParser("*", (_request, _body, done) => done(null));
    for (const handler of handlers.filter(({ route }) => route.upload)) register(raw, callerOf, handler);
  });
  await server.ready();
  return server.routing;
}

function tooLarge({ routeOptions }: FastifyRequest): UserError {
  const message = `The request is larger than ${routeOptions.bodyLimit / 2 ** 20} MB. Send less at a time.`;
  return new UserError("bad_request", message, { status: 413 });
}

function register(
  server: FastifyInstance,
  callerOf: (request: FastifyRequest) => Caller,
  { route, run }: Handler,
): void {
  server.route({
    method: route.method,
    url: API_PREFIX + route.path,
    config: { access: route.access },
    bodyLimit: route.access === "public" ? publicBodyBytes : bodyBytes,
    async handler(request: FastifyRequest, reply: FastifyReply) {
      const gone = new AbortController();
      reply.raw.once("close", () => gone.abort());
      reply.header("cache-control", "no-store");
      if (typeof route.response === "string") reply.type(route.response.replace(/^text\/\w+$/, "$&; charset=utf-8"));
      const input = { ...parse(route, request), params: request.params, signal: gone.signal, request, reply };
      return run({ ...input, ...callerOf(request) } as Parameters<typeof run>[0]);
    },
  });
}

function parse({ query, body }: Handler["route"], request: FastifyRequest): { query: unknown; body: unknown } {
  return { query: query && checkInput(query, request.query), body: body && checkInput(body, request.body ?? {}) };
}
