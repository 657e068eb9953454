import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { failureFrom, type Input, pathOf, type ResponseOf, type Route } from "@deskhand/protocol";

/**
 * A JSON call without `fetch`, which takes longer to load than the rest of a command takes to run, and which gives up
 * on a reply after five minutes: mirroring a large repository takes longer.
 */
export async function callJson<R extends Route>(
  { url, token }: { url: string; token: string },
  route: R,
  input: Input<R>,
): Promise<ResponseOf<R>> {
  const { request } = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
  const outgoing = request(url + pathOf(route, input), {
    method: route.method,
    headers: { authorization: `Bearer ${token}`, ...(route.body && { "content-type": "application/json" }) },
    signal: input.signal,
  });
  const body = route.body && "body" in input ? Buffer.from(JSON.stringify(input.body)) : undefined;
  if (body) outgoing.setHeader("content-length", body.length);
  // A refusal can come, and close the connection, while a large body is still being sent.
  const [response] = (await once(outgoing.on("error", () => {}).end(body), "response")) as [IncomingMessage];
  const { statusCode = 0 } = response;
  const reply = await text(response);
  if (statusCode >= 300) throw failureFrom(statusCode, reply);
  return JSON.parse(reply);
}
