import { type HeldHosts, outwardUrl, STOP_WAITING } from "@deskhand/protocol/link";
import { postJson } from "../link/ask.ts";
import { isLocal } from "./address.ts";
import type { Bidi, Events } from "./bidi.ts";

/** What the pages have asked for, and have had no answer to yet. */
export interface Requests {
  /** The addresses of those that began after this moment. */
  since(moment: number): string[];
  /**
   * A page that waits for a style or a script shows nothing. So requests that the web gateway holds for a person are
   * failed. The person's card stays, and the agent is told when the host is allowed.
   */
  stopWaitingForPeople(): Promise<void>;
}

const MAX_PENDING = 1000;
const MAX_ASKED = 100;
const PART_PATIENCE_MS = 1500;
/** A page that was itself asked for is worth more: someone may be watching, and about to allow it. */
const DOCUMENT_PATIENCE_MS = 15_000;
/** The page itself gave these up. */
const ABANDONED = /NS_BINDING_(ABORTED|CANCELLED)|NS_ERROR_ABORT|NS_ERROR_PARSED_DATA_CACHED/;

const causes: [RegExp, string][] = [
  [/PROXY_FORBIDDEN/, "Deskhand does not allow this host"],
  [/PROXY_BAD_GATEWAY|UNKNOWN_HOST/, "the host cannot be reached"],
  [/CONNECTION_REFUSED|connectionFailure/, "nothing listens there"],
  [/DOM_BAD_URI/, "blocked by CORS or the page's security policy"],
  [/no such history entry/, "the tab's history ends here"],
  [/FILE_NOT_FOUND|fileNotFound/, "there is no such file"],
];

/** Firefox's name for a failure, in words where it is a common one. */
export const causeOf = (error: string): string => causes.find(([name]) => name.test(error))?.[1] ?? error;

export function watchRequests(bidi: Bidi, tell: (line: string) => void): Requests {
  const pending = new Map<string, { url: string; began: number; patience: number }>();
  const failedByUs = new Set<string>();
  let asking: Promise<unknown> = Promise.resolve();

  function ended({ request }: Events["network.beforeRequestSent"], failure: string | false): void {
    pending.delete(request.request);
    // Firefox asks for the icon unbidden.
    if (!failure || request.url.endsWith("/favicon.ico")) return;
    // The failure can come ahead of the gateway's word that it was ours.
    void asking.then(() => {
      if (!failedByUs.delete(request.request))
        tell(`Failed request: ${request.method} ${request.url.slice(0, 300)}: ${failure}`);
    });
  }

  bidi.on("network.beforeRequestSent", ({ request: { request, url }, navigation }) => {
    if (!/^https?:/.test(url)) return;
    const [oldest = ""] = pending.keys();
    if (pending.size >= MAX_PENDING) pending.delete(oldest);
    const patience = navigation ? DOCUMENT_PATIENCE_MS : PART_PATIENCE_MS;
    pending.set(request, { url: url.slice(0, 300), began: performance.now(), patience });
  });
  bidi.on("network.responseStarted", (event) =>
    ended(event, event.response.status >= 400 && `status ${event.response.status}`),
  );
  bidi.on("network.fetchError", (event) => ended(event, !ABANDONED.test(event.errorText) && causeOf(event.errorText)));

  async function stopWaiting(): Promise<void> {
    const slow = [...pending]
      .filter(([, { began, patience }]) => performance.now() - began > patience)
      .map(([id, { url }]) => ({ id, url: new URL(url) }))
      .filter(({ url }) => !isLocal(url.hostname));
    if (slow.length === 0) return;
    const asked: HeldHosts = { hosts: [...new Set(slow.map(({ url }) => url.host))].slice(0, MAX_ASKED) };
    const { hosts } = await postJson<HeldHosts>(outwardUrl("web") + STOP_WAITING, asked, AbortSignal.timeout(5000));
    if (failedByUs.size > MAX_PENDING) failedByUs.clear();
    for (const { id, url } of slow) if (hosts.includes(url.host)) failedByUs.add(id);
    for (const host of hosts)
      tell(`Held host: ${host} waits for a person to allow it, so nothing came from it. You will be told if they do.`);
  }

  return {
    since: (moment) => [...pending.values()].filter(({ began }) => began >= moment).map(({ url }) => url),
    async stopWaitingForPeople() {
      // With the link down, the requests are still named as unanswered.
      asking = stopWaiting().catch(() => {});
      await asking;
    },
  };
}
