import { createHash, createHmac, randomBytes } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { Webhook } from "standardwebhooks";
import { isSameSecret } from "../../base/vault.ts";
import type { Trigger } from "./queue.ts";

export interface Delivery {
  headers: IncomingHttpHeaders;
  /** From the address's query. */
  secret: string | undefined;
  body: Buffer;
}

const ID_HEADERS = ["idempotency-key", "webhook-id", "x-github-delivery", "x-gitea-delivery", "x-gitlab-event-uuid"];
const UNNAMED_REPEAT_MS = 5 * 60_000;

/** Hexadecimal digits are safe in an address, and are also the Base64 that Standard Webhooks asks for. */
export const newSecret = (): string => `whsec_${randomBytes(24).toString("hex")}`;

const same = (given: unknown, wanted: string) => typeof given === "string" && isSameSecret(given, wanted);
const keyOf = (kind: string, data: string | Buffer) => `${kind}:${createHash("sha256").update(data).digest("hex")}`;

function hasStandardSignature({ headers, body }: Delivery, secret: string): boolean {
  try {
    new Webhook(secret).verify(body, headers as Record<string, string>, { jsonParse: false });
    return true;
  } catch {
    return false;
  }
}

/**
 * What tells this delivery from others, or null unless its sender knows the secret.
 * A signed one is known only by what is signed, so whoever copies it cannot make it count twice.
 */
export function identify(delivery: Delivery, secret: string): Pick<Trigger, "key" | "repeatsForMs"> | null {
  const { headers, body } = delivery;
  if (hasStandardSignature(delivery, secret)) return { key: keyOf("id", String(headers["webhook-id"])) };
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  if (same(headers["x-hub-signature-256"], signature)) return { key: keyOf("signed", body) };

  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (![delivery.secret, bearer, headers["x-gitlab-token"]].some((given) => same(given, secret))) return null;
  const id = ID_HEADERS.map((name) => headers[name]).find(Boolean);
  return id ? { key: keyOf("id", String(id)) } : { key: keyOf("body", body), repeatsForMs: UNNAMED_REPEAT_MS };
}

/** The sender chooses no part of the name. */
export function fileOf({ headers, body }: Delivery): Trigger["file"] {
  const isJson = /^[^;]*[/+]json\s*(;|$)/i.test(headers["content-type"] ?? "");
  return body.length === 0 ? undefined : { name: isJson ? "delivery.json" : "delivery.txt", bytes: body };
}
