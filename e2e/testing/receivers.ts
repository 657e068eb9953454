import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";
import { serveLoopback } from "../../orchestrator/src/services/web/testing/loopback.ts";

export interface Posted {
  headers: Record<string, string>;
  body: Buffer;
}

/** Keeps what it takes, by path. While `answer.status` is 0 it never answers. */
export async function serveReceiver() {
  const taken: (Posted & { path: string })[] = [];
  const answer = { status: 201 };
  const { url, port, seen, close } = await serveLoopback(async (request, response) => {
    const { status } = answer;
    const body = await buffer(request);
    if (status === 0) return;
    if (status < 300) taken.push({ path: request.url ?? "", headers: request.headers as Posted["headers"], body });
    response.writeHead(status).end();
  });
  const at = (path: string) => taken.filter((each) => each.path === path);
  return { url, host: `127.0.0.1:${port}`, seen, answer, at, close };
}

/** A real SMTP server, which wants a password. */
export async function serveMail() {
  const mails: (Email & { recipients: string[] })[] = [];
  const password = "p@ss/word";
  const smtp = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: (auth, _session, done) => (auth.password === password ? done(null, { user: "x" }) : done(new Error("No"))),
    async onData(stream, { envelope }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      mails.push({ ...(await PostalMime.parse(await buffer(stream))), recipients });
      done();
    },
  });
  await once(smtp.listen(0, "127.0.0.1"), "listening");
  const { port } = smtp.server.address() as AddressInfo;
  const url = `smtp://deskhand:${encodeURIComponent(password)}@127.0.0.1:${port}`;
  return { url, mails, close: () => smtp.close() };
}

/** The keys of a browser's subscription, and what a push service and that browser do with a message. */
export function createSubscription(endpoint: string) {
  const curve = createECDH("prime256v1");
  const [own, auth] = [curve.generateKeys(), randomBytes(16)];
  const derive = (key: Buffer, salt: Buffer, info: Buffer | string, bytes: number) =>
    Buffer.from(hkdfSync("sha256", key, salt, info, bytes));

  /** RFC 8292. */
  function assertSigned(authorization: string, serverKey: string): void {
    const [, header = "", claims = "", signature = "", named] =
      /^vapid t=(.+)\.(.+)\.(.+), ?k=(.+)$/.exec(authorization) ?? [];
    const point = Buffer.from(serverKey, "base64url");
    const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString("base64url"));
    const key = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
    const signed = Buffer.from(`${header}.${claims}`);
    const holds = verify("sha256", signed, { key, dsaEncoding: "ieee-p1363" }, Buffer.from(signature, "base64url"));
    const { aud } = JSON.parse(Buffer.from(claims, "base64url").toString());
    if (!holds || named !== serverKey || aud !== new URL(endpoint).origin) throw new Error("The push is not signed");
  }

  return {
    json: { endpoint, keys: { p256dh: own.toString("base64url"), auth: auth.toString("base64url") } },
    /** RFC 8291. */
    open({ headers, body }: Posted, serverKey: string): string {
      assertSigned(headers.authorization ?? "", serverKey);
      const [salt, sender, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
      const info = Buffer.concat([Buffer.from("WebPush: info\0"), own, sender]);
      const secret = derive(curve.computeSecret(sender), auth, info, 32);
      const key = derive(secret, salt, "Content-Encoding: aes128gcm\0", 16);
      const cipher = createDecipheriv("aes-128-gcm", key, derive(secret, salt, "Content-Encoding: nonce\0", 12));
      cipher.setAuthTag(record.subarray(-16));
      const padded = Buffer.concat([cipher.update(record.subarray(0, -16)), cipher.final()]);
      return padded.subarray(0, padded.lastIndexOf(2)).toString();
    },
  };
}
