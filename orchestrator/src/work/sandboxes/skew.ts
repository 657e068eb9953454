import type { Link } from "./link.ts";

/** How far each sandbox's clock is behind the server's. */
const skews = new WeakMap<Link, number>();

/** Fails unless the sandbox answers in time, and reads its clock on the way. */
export async function heartbeat(link: Link, timeoutMs: number): Promise<void> {
  const asked = Date.now();
  const { now } = await link.call("heartbeat", {}, timeoutMs);
  if (now === undefined) return;
  // The clock was read between these two, and nearer the second. A skew that fits is kept, so on one host it is 0.
  const [least, most] = [asked - now, Date.now() - now];
  const skew = skews.get(link) ?? 0;
  if (skew < least || skew > most) skews.set(link, most);
}

export const onServerClock = (link: Link, sandboxMs: number): number => sandboxMs + (skews.get(link) ?? 0);
