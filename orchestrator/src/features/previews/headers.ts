import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import type { Visit } from "./visits.ts";

/** How to tell Deskhand's own credentials from the app's. */
export interface Credentials {
  /** Every cookie of this installation's starts with this. */
  cookiePrefix: string;
  token: string;
}

const OF_ONE_HOP = /^(connection|keep-alive|te|trailer|upgrade|expect|proxy-.*)$/;
/** With these, an app would take a proxy's name for its own, and refuse the `Origin` that it is given. */
const OF_PROXIES = /^(forwarded|via|x-forwarded-.*|x-real-ip)$/;
/** These would act beyond the preview's own pages: on its whole domain, on other hosts, or on a proxy in front. */
const OVERREACHING =
  /^(strict-transport-security|alt-svc|clear-site-data|nel|report-to|reporting-endpoints|x-accel-.*|x-sendfile)$/;
const REPLACED = /^(transfer-encoding|x-frame-options|content-security-policy-report-only)$/;
const NAMED_TOKEN = /\bdhv?_[0-9a-f]{64}$/;
const INSIDE = /^(?:https?:)?\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)(?=[/?#]|$)/;

function without(headers: IncomingHttpHeaders, ...patterns: RegExp[]): OutgoingHttpHeaders {
  const kept: OutgoingHttpHeaders = {};
  for (const name in headers) if (!patterns.some((pattern) => pattern.test(name))) kept[name] = headers[name];
  return kept;
}

const partsOf = (header: string) =>
  header
    .split(";")
    .map((part) => part.trim())
    .filter(Boolean);

/** The request as a browser inside the sandbox would have made it, so that checks of `Host` and `Origin` pass. */
export function forApp(given: IncomingHttpHeaders, { origin, port }: Visit, ours: Credentials): OutgoingHttpHeaders {
  const headers = without(given, OF_ONE_HOP, OF_PROXIES, /^(cookie|referer)$/);
  const inside = `localhost:${port}`;
  headers.host = inside;
  if (given.origin) headers.origin = `http://${inside}`;
  if (given.referer?.startsWith(`${origin}/`))
    headers.referer = `http://${inside}${given.referer.slice(origin.length)}`;
  const cookies = partsOf(given.cookie ?? "").filter((cookie) => !cookie.startsWith(ours.cookiePrefix));
  if (cookies.length > 0) headers.cookie = cookies.join("; ");
  const { authorization = "" } = given;
  if (authorization.endsWith(ours.token) || NAMED_TOKEN.test(authorization)) delete headers.authorization;
  return headers;
}

/** `policy` is the content security policy, which holds beside any that the app has. */
export function forBrowser(
  given: IncomingHttpHeaders,
  visit: Visit,
  ours: Credentials,
  policy: string,
): OutgoingHttpHeaders {
  const headers = without(given, OF_ONE_HOP, OVERREACHING, REPLACED);
  const { location } = given;
  if (location && INSIDE.exec(location)?.[1] === `${visit.port}`)
    headers.location = location.replace(INSIDE, visit.origin);
  headers["set-cookie"] = (given["set-cookie"] ?? [])
    // A browser sends a cookie that has no name as its value alone.
    .filter((cookie) => !cookie.replace(/^[\s=]+/, "").startsWith(ours.cookiePrefix))
    .map((cookie) => cookieFor(visit, cookie));
  const own = String(given["content-security-policy"] ?? "").replace(/(frame-ancestors|report-uri)[^;,]*;?/gi, "");
  headers["content-security-policy"] = own.trim() ? `${policy}, ${own}` : policy;
  // No cache in between may keep what only this visitor is allowed.
  const caching = (given["cache-control"] ?? "no-cache").split(",").map((part) => part.trim());
  headers["cache-control"] = ["private", ...caching.filter((part) => !/^(public|private|s-maxage)/i.test(part))].join(
    ", ",
  );
  headers["cross-origin-resource-policy"] = "same-origin";
  headers["origin-agent-cluster"] = "?1";
  return headers;
}

/** A cookie of this host alone. In a frame it is another site's, which a browser keeps only if it is partitioned. */
export function cookieFor({ framed }: Pick<Visit, "framed">, cookie: string): string {
  const [pair = "", ...attributes] = cookie.split(";").map((part) => part.trim());
  const dropped = framed ? /^(domain|samesite|secure|partitioned)\s*(=|$)/i : /^domain\s*(=|$)/i;
  const kept = attributes.filter((attribute) => !dropped.test(attribute));
  return [pair, ...kept, ...(framed ? ["SameSite=None", "Secure", "Partitioned"] : [])].join("; ");
}

/** All of them, since a page can add one of the same name with a longer path. */
export function cookiesNamed(name: string, header = ""): string[] {
  return partsOf(header).flatMap((cookie) => (cookie.startsWith(`${name}=`) ? [cookie.slice(name.length + 1)] : []));
}
