import type { FastifyReply, FastifyRequest } from "fastify";
import { policyOf } from "./policy.ts";

const STYLE = `:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
main { max-width: 26rem; margin: 25vh auto 0; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.25rem }`;

/** Whether a person followed a link here, such as one to sign in. Some programs accept HTML too, but not XHTML. */
export function isFollowedLink({ method, headers, routeOptions }: FastifyRequest): boolean {
  const fromBrowser = headers.accept?.includes("application/xhtml+xml") === true;
  return method === "GET" && routeOptions.config.access === "public" && fromBrowser;
}

/** It stands alone, since the pages may not work for whoever is sent it. The `details` may have a heading. */
export function sendFailurePage(reply: FastifyReply, message: string, details: unknown): FastifyReply {
  const asHtml = (text: unknown) => String(text).replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const heading = asHtml(
    details instanceof Object && "heading" in details ? details.heading : "This link did not work",
  );
  const html = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${heading} · Deskhand</title>
<style>${STYLE}</style>
<main><h1>${heading}</h1><p>${asHtml(message)}</p><p><a href="/">Go to Deskhand</a></p></main>
</html>`;
  return reply.type("text/html; charset=utf-8").header("content-security-policy", policyOf("")).send(html);
}
