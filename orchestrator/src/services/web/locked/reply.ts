import type { IncomingMessage, ServerResponse } from "node:http";
import { Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import type { Masker } from "@deskhand/protocol/link";
import { HOP_BY_HOP } from "../../../base/egress/relay.ts";
import { UserError } from "../../../base/errors.ts";

/** These describe bytes that decoding and masking change, or offer ways round the gateway's reading. */
const OF_THE_BYTES = /^(content-(length|encoding|md5|digest)|accept-ranges|alt-svc)$/i;
const MAX_CODINGS = 3;

// Lenient at the end, since some servers label an empty body as compressed. HTTP itself shows a cut one.
const unzip = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const decoders = new Map<string, () => Transform>([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

function decodersFor({ headers }: IncomingMessage): Transform[] {
  const codings = `${headers["content-encoding"] ?? ""},${headers["transfer-encoding"] ?? ""}`
    .toLowerCase()
    .split(/[\s,]+/)
    .filter((coding) => !["", "identity", "chunked"].includes(coding));
  const known = codings.flatMap((coding) => decoders.get(coding) ?? []);
  if (known.length < codings.length || known.length > MAX_CODINGS) {
    const message = "The reply is compressed in a way that Deskhand cannot search for secrets, so it was withheld.";
    throw new UserError("unreadable_reply", message, { status: 502 });
  }
  return known.reverse().map((make) => make());
}

/** Streams a reply to the sandbox, decoded, with the secrets masked in its status line, headers and body. */
export async function passMasked(answer: IncomingMessage, response: ServerResponse, masker: Masker): Promise<void> {
  const status = answer.statusCode ?? 502;
  const hasBody = response.req.method !== "HEAD" && status !== 204 && status !== 304;
  const decoding = hasBody ? decodersFor(answer) : [];
  const headers = answer.rawHeaders.flatMap((name, index, all) => {
    const passes = index % 2 === 0 && !HOP_BY_HOP.test(name) && !(hasBody && OF_THE_BYTES.test(name));
    return passes ? [masker.text(name), masker.text(all[index + 1] ?? "")] : [];
  });
  if (/\bclose\b/i.test(answer.headers.connection ?? "")) headers.push("Connection", "close");
  response.writeHead(status, masker.text(answer.statusMessage ?? ""), headers).flushHeaders();
  const masking = masker.begin();
  const mask = new Transform({
    transform: (chunk: Buffer, _encoding, done) => done(null, masking.push(chunk)),
    flush: (done) => done(null, masking.end()),
  });
  await pipeline([answer, ...decoding, mask, response]);
}
