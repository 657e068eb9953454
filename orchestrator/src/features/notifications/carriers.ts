import { createECDH } from "node:crypto";
import { messageOf } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { oneLine } from "../../base/untrusted.ts";
import type { Vault } from "../../base/vault.ts";
import type { Attempt, Poster } from "../outgoing/post.ts";
import { composeChat, composeMail, composePush, type Items } from "./compose.ts";
import type { ChannelRow } from "./tables.ts";

export interface Target {
  address: string;
  keys?: { p256dh: string; auth: string };
}

export interface CarrierNeeds {
  vault: Vault;
  poster: Poster;
  settings: Pick<Settings, "url" | "mail">;
}

type Carrier = (needs: CarrierNeeds, target: Target, items: Items, base: string) => Promise<Attempt>;

const PATIENCE_MS = 20_000;
const PUSH_LIFE_SECONDS = 24 * 3600;

export const NO_MAIL = "This server sends no mail. Its operator can set DESKHAND_SMTP_URL and DESKHAND_MAIL_FROM.";

/** They follow from the installation's key, so they need no storing and are the same in a restored copy. */
export function pushKeys(vault: Vault): { publicKey: string; privateKey: string } {
  const privateKey = vault.sign("the private key for Web Push");
  const curve = createECDH("prime256v1");
  curve.setPrivateKey(privateKey, "base64url");
  return { publicKey: curve.getPublicKey("base64url"), privateKey };
}

// Each library is loaded at its first use, since most servers never need it.
const carriers: Record<ChannelRow["kind"], Carrier> = {
  chat: ({ poster }, { address }, items, base) =>
    poster.post(address, { "content-type": "application/json" }, JSON.stringify(composeChat(items, base))),

  async push({ poster, vault }, { address, keys = { p256dh: "", auth: "" } }, items, base) {
    const { generateRequestDetails } = await import("web-push");
    // Push services insist on a contact, which must be an HTTPS or a mail address.
    const subject = base.startsWith("https:") ? base : "mailto:deskhand@example.com";
    const { headers, body } = generateRequestDetails({ endpoint: address, keys }, JSON.stringify(composePush(items)), {
      vapidDetails: { subject, ...pushKeys(vault) },
      TTL: PUSH_LIFE_SECONDS,
      urgency: "high",
    });
    const texts = Object.entries(headers).map(([name, value]) => [name, String(value)]);
    return poster.post(address, Object.fromEntries(texts), body);
  },

  async mail({ settings: { mail } }, { address }, items, base) {
    if (!mail) return { status: null, problem: NO_MAIL };
    const { createTransport } = await import("nodemailer");
    const patience = { connectionTimeout: PATIENCE_MS, greetingTimeout: PATIENCE_MS, socketTimeout: PATIENCE_MS };
    await createTransport({ url: mail.url, ...patience }).sendMail({
      ...{ from: mail.from, to: { name: "", address }, ...composeMail(items, base) },
      headers: { "Auto-Submitted": "auto-generated" },
    });
    return { status: null, problem: null };
  },
};

export const targetOf = (vault: Vault, { sealedTarget }: ChannelRow): Target => JSON.parse(vault.open(sealedTarget));

/** Sends one message. It never rejects. */
export async function carry(needs: CarrierNeeds, channel: ChannelRow, items: Items): Promise<Attempt> {
  try {
    const base = needs.settings.url ?? channel.origin;
    return await carriers[channel.kind](needs, targetOf(needs.vault, channel), items, base);
  } catch (error) {
    return { status: null, problem: `The message was not sent: ${oneLine(messageOf(error), 300).replace(/\.$/, "")}.` };
  }
}
