import { pipeline } from "node:stream/promises";
import { readAll } from "@deskhand/protocol/link";
import { upstreamRef } from "../core/refs.ts";
import { streamGit } from "../core/run.ts";
import { answerAs, bodyOf, type Exchange, tooLarge } from "../serving/exchange.ts";
import { FLUSH, packet } from "../serving/pkt-line.ts";

const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

const CONFIG: [string, string][] = [
  ["uploadpack.hideRefs", upstreamRef("")],
  ["uploadpack.hideRefs", "refs/deskhand/"],
  ["uploadpack.allowFilter", "true"],
  ["uploadpack.allowAnySHA1InWant", "true"],
  // The link is local, so time matters more than size.
  ["pack.compression", "1"],
];

/** Serves a clone or a fetch: its opening advertisement to a GET, and each round after that to a POST. */
export async function uploadPack(path: string, { request, response }: Exchange, signal: AbortSignal): Promise<void> {
  const opening = request.method === "GET";
  const version2 = /\bversion=2\b/.test(String(request.headers["git-protocol"]));
  const input = opening ? undefined : await readAll(bodyOf(request), MAX_REQUEST_BYTES, tooLarge);
  const { stdout, done } = streamGit(
    path,
    ["upload-pack", "--strict", "--stateless-rpc", ...(opening ? ["--advertise-refs"] : []), "."],
    { input, signal, config: CONFIG, env: version2 ? { GIT_PROTOCOL: "version=2" } : {}, timeoutMs: 60 * 60_000 },
  );
  answerAs(response, opening ? "upload-pack-advertisement" : "upload-pack-result");
  if (opening && !version2) response.write(Buffer.concat([packet("# service=git-upload-pack\n"), FLUSH]));
  await pipeline(stdout, response);
  await done;
}
