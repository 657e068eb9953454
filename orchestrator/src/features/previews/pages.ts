import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { PREVIEW_REACHED } from "@deskhand/protocol";
import type { UserError } from "../../base/errors.ts";
import type { Visit } from "./visits.ts";

const STYLE = `:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; background: Canvas }
main { max-width: 26rem; margin: 25vh auto 0; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.25rem }`;

const escaped = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Some programs accept HTML too, but not XHTML. */
export const wantsPage = ({ headers }: IncomingMessage): boolean =>
  headers.accept?.includes("application/xhtml+xml") === true;

function send(response: ServerResponse, status: number, home: string | undefined, body: string, more = {}): void {
  const framing = home ? `; frame-ancestors ${home}` : "";
  const headers: OutgoingHttpHeaders = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'${framing}`,
    // Or the app would learn a refused address, or a code, from the request for its icon.
    "referrer-policy": "no-referrer",
    ...more,
  };
  response.writeHead(status, headers).end(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Preview · Deskhand</title>
<style>${STYLE}</style>
${body}
</html>`);
}

/**
 * Goes on to the app. After a redirect, a browser would still say that the request is another site's, and it would be
 * refused. From this page it is the preview's own.
 */
export function sendOnward(response: ServerResponse, { origin, path, home }: Visit): void {
  const script = `const { home, to } = document.currentScript.dataset;
parent.postMessage(${JSON.stringify(PREVIEW_REACHED)}, parent === window ? "/" : home);
location.replace(to);`;
  const data = `data-home="${escaped(home)}" data-to="${escaped(origin + path)}"`;
  send(response, 200, home, `<script ${data}>${script}</script>`);
}

/** Only a page that Deskhand alone may frame has a link, so that no other site can have it clicked unseen. */
export function sendRefusal(request: IncomingMessage, response: ServerResponse, error: UserError, visit?: Visit): void {
  const { status, code, message } = error;
  // The body may not have been read, and need never end.
  const headers = { "cache-control": "no-store", connection: "close" };
  if (!wantsPage(request)) {
    response.writeHead(status, { ...headers, "content-type": "text/plain; charset=utf-8" }).end(`${message}\n`);
    return;
  }
  const retries = code === "not_listening" && request.method === "GET";
  const label = { other_site: "Open the preview", not_running: "Wake the sandbox" }[code] ?? "Try again";
  const link = `<a href="${escaped(`${visit?.origin}${request.url}`)}">${label}</a>`;
  const next = retries ? "This page opens the app as soon as it answers." : link;
  const body = `<main><h1>This preview did not open</h1><p>${escaped(message)}</p><p>${visit ? next : ""}</p></main>`;
  send(response, status, visit?.home, body, { ...headers, ...(retries && { refresh: "2" }) });
}
