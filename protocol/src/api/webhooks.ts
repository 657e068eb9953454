import * as z from "zod";
import { Reference } from "./bounds.ts";
import { Done, may, route, Timestamp } from "./route.ts";

/** The facts of the outbox that go to webhooks, under the same names. */
export const WebhookEvent = z.enum([
  "task.created",
  "task.stage_changed",
  "task.needs_person",
  "task.deleted",
  "turn.ended",
  "checks.ended",
  "pull_request.opened",
  "pull_request.ended",
]);
export type WebhookEvent = z.infer<typeof WebhookEvent>;

export const ReceiverAddress = z.string().trim().min(1, "Give an address").max(2000);

export const Webhook = z.object({
  id: z.string(),
  url: z.string(),
  projectId: z.string().nullable().describe("Null for every project that its person can see"),
  events: z.array(WebhookEvent).nullable().describe("Null for all, and for those of later releases"),
  paused: z.string().nullable().describe("Why nothing is sent to it"),
  problem: z.string().nullable().describe("Why the last attempt failed"),
  createdAt: Timestamp,
});
export type Webhook = z.infer<typeof Webhook>;

export const NewWebhook = z.object({
  url: ReceiverAddress,
  project: Reference.optional(),
  events: z.array(WebhookEvent).min(1, "Choose at least one event").max(100).optional(),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

export const DeliveryState = z.enum(["waiting", "delivered", "failed"]);
export type DeliveryState = z.infer<typeof DeliveryState>;

export const WebhookDelivery = z.object({
  id: z.string().describe("Its `webhook-id` header, which is the same in every attempt"),
  type: z.string(),
  state: DeliveryState,
  attempts: z.int(),
  status: z.int().nullable().describe("The HTTP status of the last attempt"),
  problem: z.string().nullable(),
  body: z.string(),
  createdAt: Timestamp,
  dueAt: Timestamp.nullable().describe("When it is tried next"),
});
export type WebhookDelivery = z.infer<typeof WebhookDelivery>;

const action = <const Name extends string>(name: Name, summary: string) =>
  route({
    method: "POST",
    path: `/webhooks/:webhook/${name}` as const,
    summary,
    access: may("work", "self"),
    response: Done,
  });

export const webhookApi = {
  list: route({
    method: "GET",
    path: "/webhooks",
    summary: "List your webhooks",
    access: may("read", "self"),
    response: z.array(Webhook),
  }),
  add: route({
    method: "POST",
    path: "/webhooks",
    summary: "Send events to an address, signed with a secret that is shown once",
    access: may("work", "self"),
    body: NewWebhook,
    response: Webhook.extend({ secret: z.string().describe("In the Standard Webhooks form") }),
  }),
  remove: route({
    method: "DELETE",
    path: "/webhooks/:webhook",
    summary: "Remove a webhook, with its log and what waits to be sent",
    access: may("work", "self"),
    response: Done,
  }),
  resume: action("resume", "Send to a paused webhook again"),
  test: action("test", "Send a webhook an event of the type webhook.test"),
  log: route({
    method: "GET",
    path: "/webhooks/:webhook/deliveries",
    summary: "List a webhook's deliveries, newest first",
    access: may("read", "self"),
    query: z.object({
      state: DeliveryState.optional(),
      before: Reference.optional().describe("The id of the last delivery of the page before"),
      limit: z.coerce.number().int().min(1).max(1000).default(50),
    }),
    response: z.array(WebhookDelivery),
  }),
  sendAgain: action("deliveries/:delivery/again", "Send a delivery again, with the same id and body"),
};
