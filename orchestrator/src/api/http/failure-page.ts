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

/** It stands alone, since the pages may not work for whoever is sent it. */
export function sendFailurePage(reply: FastifyReply, message: string): FastifyReply {
  const text = message.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const html = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>This link did not work · Deskhand</title>
<style>${STYLE}</style>
<main><h1>This link did not work</h1><p>${text}</p><p><a href="/">Go to Deskhand</a></p></main>
</html>`;
  return reply.type("text/html; charset=utf-8").header("content-security-policy", policyOf("")).send(html);
}
