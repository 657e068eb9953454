const UNSTATED_REST_MS = 60_000;
const MIN_REST_MS = 1000;
const MAX_REST_MS = 60 * 60_000;

/**
 * How long a reply asks us to send nothing, or null. GitHub's headers start with `x-` and GitLab's do not.
 * GitHub also limits with a 403, which for its secondary limits only the message tells from a lack of permission.
 */
export function restAfter(status: number, headers: Headers, body: string, now: number): number | null {
  const header = (name: string) => headers.get(`x-${name}`) ?? headers.get(name);
  const usedUp = header("ratelimit-remaining") === "0";
  const retryAfter = status >= 400 ? headers.get("retry-after") : null;
  const throttled = status === 429 || (status === 403 && /rate limit/i.test(body));
  if (!usedUp && !throttled && retryAfter === null) return null;

  // The forge's times are by its own clock.
  const theirNow = Date.parse(headers.get("date") ?? "") || now;
  const waits = [
    retryAfter !== null && (/^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - theirNow),
    usedUp && Number(header("ratelimit-reset") ?? Number.NaN) * 1000 - theirNow,
  ].filter((wait): wait is number => typeof wait === "number" && !Number.isNaN(wait));
  return Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, ...(waits.length > 0 ? waits : [UNSTATED_REST_MS])));
}
