import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { previewBounds } from "@deskhand/protocol";
import { UserError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { Host } from "../../work/feature.ts";
import { ENTRANCE, type Target, targetOf } from "./address.ts";
import { type Credentials, cookieFor, cookiesNamed, forApp, forBrowser } from "./headers.ts";
import { tooBusy } from "./line.ts";
import { sendOnward, sendRefusal, wantsPage } from "./pages.ts";
import { contentPolicy } from "./policy.ts";
import type { Ports } from "./ports.ts";
import { type Passage, relay, relaySocket } from "./proxy.ts";
import type { Visit, Visits } from "./visits.ts";

interface Dependencies {
  log: Log;
  domain: string;
  ours: Credentials;
  visits: Visits;
  ports: Ports;
  sourcesFor(taskId: string): Promise<string>;
  entered(visit: Visit): Promise<void>;
  used(taskId: string): void;
}

/** A browser ignores the content policy of these, so the task's hosts need not be read for them. */
const PARTS_OF_A_PAGE = /^(script|style|image|font|audio|video|json|empty|websocket)$/;

const SIGNED_OUT =
  "This browser is not signed in to the preview. Open it again from the task's Preview pane. If it is in that pane now, the browser keeps no cookies for frames: open it in a tab.";
const refused = (code: string, message: string, status = 403) => new UserError(code, message, { status });

/** Serves previews' host names. Nothing reaches a sandbox without a visit's cookie, or from another origin. */
export function previewHost({ log, domain, ours, visits, ports, sourcesFor, entered, used }: Dependencies) {
  const cookieName = `${ours.cookiePrefix}_preview`;
  const underWay = new Map<string, number>();

  const visitOf = ({ headers }: IncomingMessage, target: Target) =>
    cookiesNamed(cookieName, headers.cookie)
      .map((secret) => visits.find(target, secret))
      .find(Boolean);

  function explain(err: unknown, { taskId }: Target): UserError {
    if (err instanceof UserError) return err;
    log.warn({ err, taskId }, "A preview's request failed");
    return refused("internal", "Deskhand failed to answer. The server's log has the cause.", 500);
  }

  /** Counts a request or a socket, and cuts it when its visit ends. */
  function follow(connection: ServerResponse | Duplex, { taskId, ended }: Visit): void {
    const count = (change: number) => {
      const now = (underWay.get(taskId) ?? 0) + change;
      if (now > 0) underWay.set(taskId, now);
      else underWay.delete(taskId);
    };
    if ((underWay.get(taskId) ?? 0) >= previewBounds.requests) throw tooBusy();
    count(1);
    const cut = () => connection.destroy();
    ended.addEventListener("abort", cut);
    connection.once("close", () => {
      count(-1);
      ended.removeEventListener("abort", cut);
    });
  }

  async function admit(request: IncomingMessage, connection: ServerResponse | Duplex, visit?: Visit): Promise<Passage> {
    const { headers } = request;
    if (!visit) throw refused("signed_out", SIGNED_OUT, 401);
    const site = headers["sec-fetch-site"];
    if (/-site$/.test(site ?? "") || (headers.origin !== undefined && !isOwn(headers.origin, site, visit))) {
      throw refused("other_site", "Another site asked for this preview, so it was not opened.");
    }
    // One could answer in the app's place, with no content policy, and would see the next code.
    if (headers["service-worker"]) throw refused("service_worker", "A preview cannot install a service worker.");
    if (!request.url?.startsWith("/")) throw refused("bad_request", "Ask for a path that starts with /.", 400);
    follow(connection, visit);
    const gone = leaving(request);
    // A forgotten page that reconnects or reloads by itself must not wake its sandbox.
    const wake = !headers.upgrade && (site === undefined || headers["sec-fetch-user"] === "?1");
    const line = await ports.lineTo(visit, gone, { wake });
    const isPart = PARTS_OF_A_PAGE.test(String(headers["sec-fetch-dest"]));
    const policy = contentPolicy(isPart ? "" : await sourcesFor(visit.taskId), visit.home);
    gone.throwIfAborted();
    used(visit.taskId);
    const answer = (from: IncomingMessage) => forBrowser(from.headers, visit, ours, policy);
    return { line, port: visit.port, headers: forApp(headers, visit, ours), answer };
  }

  async function enter(request: IncomingMessage, response: ServerResponse, target: Target): Promise<void> {
    const { headers, url = "" } = request;
    const code = new URLSearchParams(url.slice(ENTRANCE.length)).get("code") ?? "";
    const begun = visits.begin(target, code, headers["sec-fetch-dest"] === "iframe");
    if (!begun) {
      const message = "This link has been used or has expired. Open the preview again from the task's Preview pane.";
      throw refused("bad_link", message, 401);
    }
    const { visit, secret } = begun;
    follow(response, visit);
    await entered(visit);
    // If it cannot be woken, the next request says why.
    await ports.wake(visit.taskId, leaving(request)).catch(() => {});
    const secure = visit.origin.startsWith("https:") ? "; Secure" : "";
    const cookie = cookieFor(visit, `${cookieName}=${secret}; Path=/; HttpOnly; SameSite=Lax${secure}`);
    response.setHeader("set-cookie", cookie).setHeader("cache-control", "no-store");
    if (wantsPage(request) && headers["sec-fetch-site"] !== "none") sendOnward(response, visit);
    else response.writeHead(303, { location: new URL(visit.origin + visit.path).href }).end();
  }

  const hostOf = (target: Target): Host => ({
    async request(request, response) {
      const isEntrance = request.url?.split("?")[0] === ENTRANCE;
      const visit = isEntrance ? undefined : visitOf(request, target);
      try {
        if (isEntrance) await enter(request, response, target);
        else await relay(request, response, await admit(request, response, visit));
      } catch (error) {
        if (response.headersSent || response.destroyed) response.destroy();
        else sendRefusal(request, response, explain(error, target), visit);
      }
    },
    async upgrade(request, socket, head) {
      socket.on("error", () => socket.destroy()).unshift(head);
      try {
        await relaySocket(request, socket, await admit(request, socket, visitOf(request, target)));
      } catch (error) {
        if (socket.destroyed) return;
        const { status } = explain(error, target);
        socket.once("finish", () => socket.destroy());
        socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
      }
    },
  });

  return (name: string | undefined): Host | undefined => {
    const target = targetOf(name, domain);
    return target && hostOf(target);
  };
}

const signals = new WeakMap<Duplex, AbortSignal>();

/** Aborts when the browser hangs up. A signal is costly to make, so a connection's requests share one. */
function leaving({ socket }: IncomingMessage): AbortSignal {
  const known = signals.get(socket);
  if (known) return known;
  const gone = new AbortController();
  signals.set(socket, gone.signal);
  socket.once("close", () => gone.abort("closed"));
  return gone.signal;
}

/** A page that sends no referrer gives its forms the origin `null`. */
function isOwn(origin: string, site: string | undefined, visit: Visit): boolean {
  return origin === visit.origin || (origin === "null" && site === "same-origin");
}
