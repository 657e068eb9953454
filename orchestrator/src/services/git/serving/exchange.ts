import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { UserError } from "../../../base/errors.ts";

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
}

/** Git compresses the larger of its requests. */
export function bodyOf(request: IncomingMessage): Readable {
  return /gzip/.test(request.headers["content-encoding"] ?? "") ? pipeline(request, createGunzip(), () => {}) : request;
}

export const tooLarge = () => new UserError("too_large", "The message is too large.", { status: 413 });

export function answerAs(response: ServerResponse, type: string): ServerResponse {
  return response.writeHead(200, { "content-type": `application/x-git-${type}`, "cache-control": "no-cache" });
}
