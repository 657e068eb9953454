import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import type { FastifyReply, FastifyRequest } from "fastify";
import { createMcpServer } from "./server.ts";
import type { Api } from "./tool.ts";

/** Answers one request with a server of its own, so nothing is shared between tokens or lost in a restart. */
export async function answer(api: Api, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  const handler = createMcpHandler(() => createMcpServer(api), { maxSubscriptions: 0 });
  reply.hijack();
  await toNodeHandler(handler)(request.raw, reply.raw, request.body).finally(handler.close);
}
