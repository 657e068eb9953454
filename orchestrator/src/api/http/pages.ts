import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fastifyStatic from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { assets } from "../../base/assets.ts";
import { notFound } from "../../base/errors.ts";
import { policyOf } from "./policy.ts";

/** What the export has in the place of an id: `tasks/_/plan.html` is every task's plan. */
const ANY = "_";

/** The exported file for an address. Next asks for `ADDRESS.txt` on a click, and the browser for the address itself. */
function fileFor(url: string, root: string): string | undefined {
  const [, path = "", ending = ".html"] = /^(.*?)(\.txt)?(?:\?|$)/.exec(url) ?? [];
  let page = "";
  for (const part of path.split("/").filter(Boolean)) {
    const folder = join(root, page);
    const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
    const name = [part, ANY].find((each) => names.includes(each) || names.includes(each + ending));
    if (!name) return undefined;
    page += `/${name}`;
  }
  return page && existsSync(join(root, page + ending)) ? page + ending : undefined;
}

/** Serves the pages that Next exported, so that it need not run here. */
export async function servePages(server: FastifyInstance, previewDomain: string, root = assets.pages): Promise<void> {
  const hashed = join(root, "_next", "static");
  await server.register(fastifyStatic, {
    root,
    cacheControl: false,
    setHeaders: (response, path) => {
      response.setHeader("cache-control", path.startsWith(hashed) ? "public, max-age=31536000, immutable" : "no-cache");
      // Read each time, since the pages may be rebuilt under a running server. A worker takes its script's policy.
      const html = path.endsWith(".html") ? readFileSync(path, "utf8") : "";
      response.setHeader("content-security-policy", policyOf(html, previewDomain));
    },
  });
  server.setNotFoundHandler(({ method, url }, reply) => {
    if ((method !== "GET" && method !== "HEAD") || /^\/(api|_next)\//.test(url)) {
      throw notFound("route", `${method} ${url.split("?")[0]}`);
    }
    // Next adds `.txt` again each time that it retries a click. Only a redirect keeps that out of the address bar.
    const retried = /^[^?]*\/([^/?]*?\.txt)(?:\.txt)+(\?.*)?$/.exec(url);
    if (retried) return reply.redirect(`./${retried[1]}${retried[2] ?? ""}`);
    return reply.sendFile(fileFor(url, root) ?? "missing.html");
  });
}
