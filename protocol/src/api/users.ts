import * as z from "zod";
import { PersonName } from "./members.ts";
import { Person } from "./roles.ts";
import { Done, may, route, Timestamp } from "./route.ts";

const DAY_SECONDS = 24 * 3600;

export const MailAddress = z
  .string()
  .trim()
  .max(200)
  .regex(/^[^\s\p{C}@<>,;"]+@[^\s\p{C}@<>,;"]+$/u, "Give a mail address, such as ada@example.com");

export const User = Person.extend({
  email: z.string().nullable(),
  admin: z.boolean(),
  adminFromGroup: z.boolean().describe("A group of the sign-on provider made them an administrator"),
  signOn: z.boolean().describe("They have an identity at the sign-on provider"),
  invitedUntil: Timestamp.nullable().describe("When their unused invitation expires, or did"),
  seenAt: Timestamp.nullable().describe("When one of their present sessions was last used"),
});
export type User = z.infer<typeof User>;

export const Invitation = z.object({ url: z.string().describe("It works once"), expiresAt: Timestamp });
export type Invitation = z.infer<typeof Invitation>;

const Lifetime = z
  .int()
  .min(1)
  .max(30 * DAY_SECONDS, "An invitation lasts at most 30 days")
  .default(7 * DAY_SECONDS)
  .describe("How long the invitation lasts");

export const userApi = {
  list: route({
    method: "GET",
    path: "/users",
    summary: "List people, and how each signs in",
    access: may("administer", "installation"),
    response: z.array(User),
  }),
  add: route({
    method: "POST",
    path: "/users",
    summary: "Add a person, and make the link that invites them. It is shown only this once",
    access: may("credentials", "installation"),
    body: z.object({
      name: PersonName,
      email: MailAddress.optional(),
      admin: z.boolean().default(false),
      seconds: Lifetime,
    }),
    response: User.extend(Invitation.shape),
  }),
  update: route({
    method: "PATCH",
    path: "/users/:user",
    summary: "Change a person's name or address, or whether they are an administrator",
    access: may("credentials", "installation"),
    body: z.object({ name: PersonName, email: MailAddress.nullable(), admin: z.boolean() }).partial(),
    response: User,
  }),
  invite: route({
    method: "POST",
    path: "/users/:user/invitations",
    summary: "Make a new link that signs a person in once, in place of their last",
    access: may("credentials", "installation"),
    body: z.object({ seconds: Lifetime }),
    response: Invitation,
  }),
  remove: route({
    method: "DELETE",
    path: "/users/:user",
    summary: "Remove a person, and end their sessions, tokens and links at once",
    access: may("credentials", "installation"),
    response: Done,
  }),
  me: route({
    method: "GET",
    path: "/me/account",
    summary: "Show your own account",
    access: may("read", "account"),
    response: User,
  }),
};

const Code = z.object({ code: z.string().max(200) });

export const invitationApi = {
  show: route({
    method: "POST",
    path: "/invitation",
    summary: "Show whom an invitation is for, without using it up",
    access: "public",
    body: Code,
    response: z.object({
      name: z.string(),
      signedInAs: z.string().nullable().describe("Someone else, whose session in this browser it would end"),
      linkTo: z.string().nullable().describe("The sign-on provider, if they have yet to link an identity there"),
    }),
  }),
  accept: route({
    method: "POST",
    path: "/invitation/acceptance",
    summary: "Use an invitation up, and sign this browser in",
    access: "public",
    body: Code,
    response: Person,
  }),
  own: route({
    method: "POST",
    path: "/me/invitations",
    summary: "Make a link that signs you in once on another device",
    access: may("credentials", "self"),
    response: Invitation,
  }),
};

export const Session = z.object({
  id: z.string(),
  method: z.enum(["link", "invitation", "sign_on"]).describe("How it began"),
  device: z.string().describe("Such as Firefox on Linux"),
  address: z.string().nullable().describe("Where it began"),
  current: z.boolean().describe("This request was made in it"),
  createdAt: Timestamp,
  usedAt: Timestamp.describe("To within a minute"),
  expiresAt: Timestamp,
});
export type Session = z.infer<typeof Session>;

const Whose = z.object({ user: z.string().max(100).optional().describe("An administrator may name anyone") });

export const sessionApi = {
  list: route({
    method: "GET",
    path: "/sessions",
    summary: "List the browsers in which a person is signed in",
    access: may("credentials", "self"),
    query: Whose,
    response: z.array(Session),
  }),
  revoke: route({
    method: "DELETE",
    path: "/sessions/:session",
    summary: "End a session, and close its connections and previews",
    access: may("credentials", "self"),
    response: Done,
  }),
  revokeAll: route({
    method: "DELETE",
    path: "/sessions",
    summary: "End all of a person's sessions but the one that asks, and their sign-in links and invitation",
    access: may("credentials", "self"),
    query: Whose,
    response: Done,
  }),
};
