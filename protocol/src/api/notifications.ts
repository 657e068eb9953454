import * as z from "zod";
import { Done, may, route, Timestamp } from "./route.ts";
import { ReceiverAddress } from "./webhooks.ts";

const needs = z.boolean().describe("Whether it is told of what needs you");
const finished = z.boolean().describe("Whether it is told of what has finished");

/** One way by which a person is notified. */
export const Channel = z.object({
  id: z.string(),
  kind: z.enum(["push", "mail", "chat"]),
  name: z.string().describe("The browser, the mail address, or the chat's host"),
  needs,
  finished,
  problem: z.string().nullable().describe("Why the last message did not go"),
  createdAt: Timestamp,
});
export type Channel = z.infer<typeof Channel>;

const key = (length: number) =>
  z
    .string()
    .max(100)
    .regex(new RegExp(`^[\\w-]{${length}}=*$`), "Give the key as the browser's subscription has it");

const Choice = z.object({ needs: needs.default(true), finished: finished.default(true) });

export const NewChannel = z.discriminatedUnion("kind", [
  Choice.extend({
    kind: z.literal("push"),
    address: ReceiverAddress.describe("The endpoint of the browser's subscription"),
    keys: z.object({ p256dh: key(87), auth: key(22) }),
  }),
  Choice.extend({
    kind: z.literal("mail"),
    address: z.string().trim().max(254).regex(z.regexes.html5Email, "Give one mail address, such as ann@example.com"),
  }),
  Choice.extend({
    kind: z.literal("chat"),
    address: ReceiverAddress.describe("A Slack-compatible incoming webhook. It is never shown again"),
  }),
]);
export type NewChannel = z.infer<typeof NewChannel>;

export const NotificationSettings = z.object({
  channels: z.array(Channel),
  pushKey: z.string().describe("The server's public key, with which a browser subscribes"),
  sessionId: z.string().nullable().describe("The calling browser's. A push that it adds lasts as long as this"),
  canMail: z.boolean().describe("Whether the server has a mail server"),
  email: z.string().nullable().describe("The person's own mail address"),
});
export type NotificationSettings = z.infer<typeof NotificationSettings>;

export const notificationApi = {
  show: route({
    method: "GET",
    path: "/me/notifications",
    summary: "Show where you are notified, and of what",
    access: may("read", "account"),
    response: NotificationSettings,
  }),
  add: route({
    method: "POST",
    path: "/me/notifications",
    summary: "Be notified in a browser, by mail or in a chat",
    access: may("work", "account"),
    body: NewChannel,
    response: Channel,
  }),
  change: route({
    method: "PATCH",
    path: "/me/notifications/:channel",
    summary: "Choose what a channel is told of",
    access: may("work", "account"),
    body: z.object({ needs: needs.optional(), finished: finished.optional() }),
    response: Channel,
  }),
  test: route({
    method: "POST",
    path: "/me/notifications/:channel/test",
    summary: "Send a test to a channel, and fail with the cause if it is not taken",
    access: may("work", "account"),
    response: Done,
  }),
  remove: route({
    method: "DELETE",
    path: "/me/notifications/:channel",
    summary: "Stop notifying a channel",
    access: may("work", "account"),
    response: Done,
  }),
};
