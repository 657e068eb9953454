import { Readable } from "node:stream";
import type { BundleItem } from "@deskhand/protocol/link";
import contentDisposition from "content-disposition";
import type { FastifyReply, FastifyRequest } from "fastify";
import parseRange from "range-parser";
import type { Span } from "../../base/bucket/span.ts";
import { UserError } from "../../base/errors.ts";
import { isPassive, isText, mediaTypeOf } from "./media.ts";
import { zipOf } from "./zip.ts";

export interface Exchange {
  request: FastifyRequest;
  reply: FastifyReply;
}

export interface Source {
  name: string;
  size: number;
  /** Changes whenever the contents do. */
  tag: string;
  read(span: Span): Promise<Readable>;
}

const FRAMED_BY_US = "frame-ancestors 'self'";
/** No origin, no script, and no request that could carry anything away. */
const INERT = `sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; ${FRAMED_BY_US}`;

/** How a browser is told to treat a file. Its contents are never trusted, whoever wrote them. */
function headersFor(name: string, download: boolean): Record<string, string> {
  const type = mediaTypeOf(name);
  const asItIs = isPassive(type) || type === "image/svg+xml";
  const asText = `${type === "text/html" ? type : "text/plain"}; charset=utf-8`;
  const shown = !download && (asItIs || isText(type));
  const fallback = name.replace(/[^ -~]|["%\\]/g, "_");
  return {
    "content-type": shown ? (asItIs ? type : asText) : "application/octet-stream",
    "content-disposition": contentDisposition(name, { type: shown ? "inline" : "attachment", fallback }),
    // A browser's PDF viewer refuses to run in a sandbox.
    "content-security-policy": isPassive(type) ? FRAMED_BY_US : INERT,
    "x-frame-options": "SAMEORIGIN",
  };
}

/** The one span that is asked for, or null for the whole. Several at once get the whole too, as HTTP allows. */
function spanOf({ request, reply }: Exchange, size: number, etag: string): Span | null {
  const { range, "if-range": condition = etag } = request.headers;
  if (range === undefined || condition !== etag || size === 0) return null;
  // A suffix longer than the file means all of it.
  if (Number(/^bytes=-(\d+)$/.exec(range)?.[1]) >= size) return { start: 0, length: size };
  const ranges = parseRange(size, range, { combine: true });
  if (ranges === -1) {
    reply.header("content-range", `bytes */${size}`);
    throw new UserError("bad_range", `The range is outside the file, which has ${size} bytes.`, { status: 416 });
  }
  const only = ranges !== -2 && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
  return only ? { start: only.start, length: only.end - only.start + 1 } : null;
}

export async function sendFile(exchange: Exchange, source: Source, download: boolean): Promise<Readable> {
  const { request, reply } = exchange;
  const { name, size } = source;
  const etag = `"${source.tag}"`;
  const part = spanOf(exchange, size, etag);
  const { start, length } = part ?? { start: 0, length: size };
  const body = request.method === "HEAD" || length === 0 ? Readable.from([]) : await source.read({ start, length });
  reply.headers({ ...headersFor(name, download), etag, "accept-ranges": "bytes", "content-length": length });
  if (part) reply.status(206).header("content-range", `bytes ${start}-${start + length - 1}/${size}`);
  return body;
}

export function sendZip({ request, reply }: Exchange, name: string, items: () => AsyncIterable<BundleItem>): Readable {
  reply.headers({ ...headersFor(`${name}.zip`, true), "content-type": "application/zip" });
  return request.method === "HEAD" ? Readable.from([]) : zipOf(items());
}
