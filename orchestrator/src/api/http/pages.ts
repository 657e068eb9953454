import { readFileSync } from "node:fs";
import { join } from "node:path";
import fastifyStatic from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { assets } from "../../base/assets.ts";
import { notFound } from "../../base/errors.ts";
import { policyOf } from "./policy.ts";

const HASHED = join(assets.pages, "_next", "static");

/** The exported pages. They route in the browser, so every other path gets the same document. */
export async function servePages(server: FastifyInstance): Promise<void> {
  await server.register(fastifyStatic, {
    root: assets.pages,
    cacheControl: false,
    setHeaders: (response, path) => {
      response.setHeader("cache-control", path.startsWith(HASHED) ? "public, max-age=31536000, immutable" : "no-cache");
      // Read each time, since the pages may be rebuilt under a running server. A worker takes its script's policy.
      response.setHeader("content-security-policy", policyOf(path.endsWith(".html") ? readFileSync(path, "utf8") : ""));
    },
  });
  server.setNotFoundHandler(({ method, url }, reply) => {
    if ((method === "GET" || method === "HEAD") && !/^\/(api|_next)\//.test(url)) return reply.sendFile("index.html");
    throw notFound("route", `${method} ${url.split("?")[0]}`);
  });
}
