import { failureFrom, mcpApi, pathOf } from "@deskhand/protocol";
import type { FastifyRequest, InjectOptions } from "fastify";
import { UserError } from "../../base/errors.ts";
import type { Drain } from "../../base/routes/drain.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import { ownAddress } from "../../base/routes/own-address.ts";
import type { Settings } from "../../base/settings/settings.ts";
import type { Api } from "./tool.ts";

interface Dependencies {
  settings: Pick<Settings, "url">;
  drain: Pick<Drain, "begun">;
  version: string;
}

/** What says who is calling, and from where. A cookie is not among them. */
const PASSED_ON = ["authorization", "host", "x-forwarded-for"];

export function mcpRoutes({ settings, drain, version }: Dependencies): Handler[] {
  /** Each call is a request to this same server, and passes its gate as the caller's own would. */
  function apiFor({ server, headers: given, socket }: FastifyRequest): Api {
    const own = Object.fromEntries(Object.entries(given).filter(([name]) => PASSED_ON.includes(name)));
    async function send(options: InjectOptions) {
      if (drain.begun) throw new UserError("stopping", "Deskhand is stopping. Try again in a moment.");
      const headers = { ...own, ...options.headers };
      const response = await server.inject({ ...options, headers, remoteAddress: socket.remoteAddress });
      if (response.statusCode >= 300) throw failureFrom(response.statusCode, response.body);
      return response;
    }
    return {
      version,
      async call(route, input) {
        input.signal?.throwIfAborted();
        const payload = "body" in input ? (input.body as object) : undefined;
        return (await send({ method: route.method, url: pathOf(route, input), payload })).json();
      },
      bytes: async (url, range) => (await send({ url, headers: { range } })).rawPayload,
      pagesUrl: () => ownAddress(settings, given.host),
    };
  }

  return [
    handle(mcpApi.send, async ({ request, reply }) => {
      if (!request.headers.authorization) {
        throw new UserError("signed_out", 'MCP takes a token, as the header "Authorization: Bearer …".', {
          status: 401,
        });
      }
      // Loaded on first use: the SDK is large.
      await (await import("./http.ts")).answer(apiFor(request), request, reply);
      return "";
    }),
    handle(mcpApi.listen, async ({ reply }) => {
      reply.header("allow", "POST");
      throw new UserError("post_only", "This is an MCP server with no stream of its own. Send it POST.", {
        status: 405,
      });
    }),
  ];
}
