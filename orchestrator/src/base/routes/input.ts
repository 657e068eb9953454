import { formatCount, requestBounds } from "@deskhand/protocol";
import type * as z from "zod";
import { invalidInput, UserError } from "../errors.ts";
import { hasMoreValues } from "../json.ts";

/** A caller's JSON. Its values are counted before any is built. */
export function readJson(bytes: Buffer): unknown {
  if (hasMoreValues(bytes, requestBounds.values)) {
    const message = `The request has more than ${formatCount(requestBounds.values)} values. Send less at a time.`;
    throw new UserError("too_large", message, { status: 413 });
  }
  try {
    return JSON.parse(bytes.toString().replace(/^\uFEFF/, ""));
  } catch {
    throw new UserError("bad_request", "The request's body is not valid JSON.");
  }
}

export function checkInput<T>(schema: z.ZodType<T>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw invalidInput(parsed.error);
  return parsed.data;
}

/** For a socket's message, or the body of a sandbox's request. */
export const readInput = <T>(schema: z.ZodType<T>, message: Buffer): T => checkInput(schema, readJson(message));
