import { createMasker, type Masker } from "@deskhand/protocol/link";
import * as z from "zod";
import { parseJson } from "../../../../base/json.ts";

const MASK = "[key]";

const Message = z.object({ message: z.string() }).transform(({ message }) => message);
const Complaint = z.union([
  z.object({ error: z.union([z.string(), Message]) }).transform(({ error }) => error),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
  Message,
]);

export function maskerOf(secrets: readonly string[]): Masker {
  return createMasker(secrets.map((value) => ({ value, mask: MASK })));
}

/** Hides secrets as a provider may echo them in an error: plain, escaped, encoded, or with the middle starred out. */
export function maskKey(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  // A stand-in such as "x" is no secret, and is part of many words.
  const masked = maskerOf(secrets.filter((secret) => secret.length >= 4)).text(text);
  return masked.replace(/[\w-]{1,40}\*{3,}[\w-]{0,40}/g, MASK);
}

/** What a provider said of its failure, as a sentence to append, or nothing. */
export function quoteComplaint(body: Buffer, secrets: readonly string[]): string {
  const said = maskKey(Complaint.safeParse(parseJson(body)).data ?? "", secrets)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return said && ` It said: “${[...said].slice(0, 300).join("")}”`;
}

/** Gemini answers a wrong key with 400. So does a LiteLLM with no database, where it would look the key up. */
export function isKeyRefusal(status: number, body: string | Buffer): boolean {
  return status === 401 || (status === 400 && (body.includes("API_KEY_INVALID") || body.includes("no_db_connection")));
}
