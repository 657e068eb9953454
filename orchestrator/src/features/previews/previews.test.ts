import fc from "fast-check";
import { expect, test } from "vitest";
import { readSettings } from "../../base/settings/settings.ts";
import type { Policy } from "../../services/web/network/policy.ts";
import { originOf, targetOf } from "./address.ts";
import { createCookieMask } from "./cookie-mask.ts";
import { forApp, forBrowser } from "./headers.ts";
import { sourcesOf } from "./policy.ts";
import type { Visit } from "./visits.ts";

const ours = { cookiePrefix: "deskhand_abc", token: "the-owners-token" };
const origin = "https://3000-task.example.net";
const visit = { taskId: "task", port: 3000, origin, framed: false } as Visit;

test("a preview's host name gives back its task and port, and only under its own domain", () => {
  const targets = fc.record({ taskId: fc.stringMatching(/^[a-z0-9]{12}$/), port: fc.integer({ min: 1, max: 65_535 }) });
  const property = fc.property(targets, fc.constantFrom("localhost", "example.net"), (target, domain) => {
    const { host } = new URL(originOf(target, domain, new URL("https://deskhand.example.com:8443")));
    expect(targetOf(host.toUpperCase(), domain)).toEqual(target);
    for (const other of [`a.${host}`, `0${host}`, host.replace(":", ".org:")])
      expect(targetOf(other, domain)).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});

test("the app is asked as from its own machine, with its own credentials and none of Deskhand's", () => {
  const given = {
    ...{ origin, referer: `${origin}/basket`, "x-forwarded-host": "3000-task.example.net" },
    ...{ cookie: "deskhand_abc_preview=1;user=ada; deskhand_abc=2", authorization: "Bearer the-apps-own" },
  };
  expect(forApp(given, visit, ours)).toEqual({
    ...{ host: "localhost:3000", origin: "http://localhost:3000", referer: "http://localhost:3000/basket" },
    ...{ cookie: "user=ada", authorization: "Bearer the-apps-own" },
  });
  for (const token of [ours.token, `dh_${"a".repeat(64)}`])
    expect(forApp({ authorization: `Bearer ${token}` }, visit, ours)).toEqual({ host: "localhost:3000" });
});

test("a forwarded connection loses the values of Deskhand's cookies, however its bytes are split", () => {
  const request = (value: string) => `Cookie: a=1; deskhand_abc=${value}; deskhand_abc_view=${value}\r\n\r\nbody`;
  const property = fc.property(fc.array(fc.nat(100)), (cuts) => {
    const [mask, bytes] = [createCookieMask(ours.cookiePrefix), Buffer.from(request("1799.se-cr_et"))];
    const starts = [0, ...cuts.toSorted((a, b) => a - b)];
    const pieces = starts.map((start, index) => mask(Buffer.from(bytes.subarray(start, starts[index + 1]))));
    expect(pieces.join("")).toBe(request("x".repeat(13)));
  });
  fc.assert(property, { seed: 1 });
});

test("an answer acts on its own host alone", () => {
  const given = {
    "set-cookie": ["a=1; DOMAIN = example.net; SameSite=Lax", "deskhand_abc_preview=x", "=deskhand_abc_preview=x"],
    "content-security-policy": "frame-ancestors 'none'; img-src 'self'",
    "cache-control": "public, s-maxage=60, max-age=5",
    ...{ "clear-site-data": '"*"', "x-accel-redirect": "/private", location: "http://127.0.0.1:3000?next=1" },
  };
  expect(forBrowser(given, visit, ours, "default-src 'self'")).toEqual({
    "set-cookie": ["a=1; SameSite=Lax"],
    "content-security-policy": "default-src 'self',  img-src 'self'",
    "cache-control": "private, max-age=5",
    ...{ "cross-origin-resource-policy": "same-origin", "origin-agent-cluster": "?1", location: `${origin}?next=1` },
  });
  expect(forBrowser({ location: "http://localhost:30001/" }, visit, ours, "").location).toBe("http://localhost:30001/");
});

test("the content policy names the allowed hosts, but none that is denied or private", () => {
  const policy: Policy = {
    ...{ networkMode: "ask", allowRegistries: true, registries: [], privateHosts: ["10.0.0.5:8080"] },
    allowedHosts: ["*.example.org", "denied.example.com", "10.0.0.5:8080", "localhost:4780"],
    decisions: [
      { host: "denied.example.com", decision: "deny" },
      { host: "api.example.com:8443", decision: "task" },
    ],
  };
  expect(sourcesOf(policy)).toBe(
    "http://api.example.com:8443 ws://api.example.com:8443 http://*.example.org ws://*.example.org",
  );
});

test("the previews' domain is a bare name, on another site than Deskhand", () => {
  const read = (domain: string) =>
    readSettings({ DESKHAND_URL: "https://deskhand.example.com", DESKHAND_PREVIEW_DOMAIN: domain }).previewDomain;
  expect(["", " *.Example.NET. "].map(read)).toEqual(["localhost", "example.net"]);
  expect(() => read("previews.example.com")).toThrow("could set cookies for Deskhand");
  expect(() => read("https://example.net")).toThrow("expected a domain alone");
});
