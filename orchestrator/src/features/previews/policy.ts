import { isIP } from "node:net";
import { isLoopback, isPublic } from "../../base/egress/address.ts";
import { readAllowedHost } from "../../services/web/network/allowlist.ts";
import { judge, type Policy } from "../../services/web/network/policy.ts";

/** Proxies refuse a reply whose headers are more than a few kilobytes. */
const MAX_SOURCES_LENGTH = 1500;

/**
 * The task's allowed hosts, as a content security policy names them. Private addresses are left out, since in a
 * browser they would mean the person's own machine and network.
 */
export function sourcesOf(policy: Policy): string {
  if (policy.networkMode === "open") return "https: wss:";
  let sources = "";
  for (const text of new Set([...policy.decisions.map(({ host }) => host), ...policy.allowedHosts])) {
    const entry = readAllowedHost(text);
    if (!entry || !/^[a-z0-9.-]+$/.test(entry.host)) continue;
    const { host, port, wildcard } = entry;
    if (isLoopback(host) || host.endsWith(".localhost") || (isIP(host) && !isPublic(host))) continue;
    if (judge(policy, { host: wildcard ? `any.${host}` : host, port: port ?? 443 }).do !== "pass") continue;
    const authority = `${wildcard ? "*." : ""}${host}${port ? `:${port}` : ""}`;
    // Each scheme covers its secure form too.
    const more = ` http://${authority} ws://${authority}`;
    if (sources.length + more.length <= MAX_SOURCES_LENGTH) sources += more;
  }
  return sources.trim();
}

/** Dev servers need inline scripts and `eval`, so this limits only where a page may send and fetch. */
export function contentPolicy(sources: string, home: string): string {
  return [
    `default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: ${sources}`,
    `form-action 'self' ${sources}`,
    `frame-ancestors 'self' ${home}`,
  ]
    .map((directive) => directive.trim())
    .join("; ");
}
