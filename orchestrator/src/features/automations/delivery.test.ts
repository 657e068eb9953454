import { createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { identify, newSecret } from "./delivery.ts";

const [secret, other] = [newSecret(), newSecret()];
const body = Buffer.from('{"alert": "disk"}');
const keyOf = (headers: IncomingHttpHeaders, sent = body) =>
  identify({ headers, body: sent, secret: undefined }, secret);

const hub = (key: string) => ({
  "x-hub-signature-256": `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
});
const standard = (key: string, id = "msg_1", at = new Date()) => ({
  "webhook-id": id,
  "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
  "webhook-signature": new Webhook(key).sign(id, at, body),
});
const bearer = (key: string) => ({ authorization: `Bearer ${key}` });

test.each([hub, standard, bearer, (key: string) => ({ "x-gitlab-token": key })])(
  "proof %# needs the secret",
  (prove) => {
    expect(keyOf(prove(secret))).not.toBeNull();
    expect(keyOf(prove(other))).toBeNull();
  },
);

test("no proof, a changed body and an old timestamp are refused", () => {
  expect(keyOf({})).toBeNull();
  for (const prove of [hub, standard]) expect(keyOf(prove(secret), Buffer.from("{}"))).toBeNull();
  expect(keyOf(standard(secret, "msg_1", new Date(Date.now() - 3_600_000)))).toBeNull();
});

test("a signed delivery is the same one whatever unsigned id it is given", () => {
  for (const prove of [hub, standard]) {
    expect(keyOf({ ...prove(secret), "x-github-delivery": "2", "idempotency-key": "2" })).toEqual(keyOf(prove(secret)));
  }
  expect(keyOf(standard(secret, "msg_2"))).not.toEqual(keyOf(standard(secret)));
});

test("with the secret itself, the sender's id tells deliveries apart", () => {
  const named = (id: string) => keyOf({ ...bearer(secret), "idempotency-key": id });
  expect(named("1")).toEqual(named("1"));
  expect(named("1")).not.toEqual(named("2"));
});
