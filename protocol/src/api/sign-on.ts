import * as z from "zod";
import { Role } from "./roles.ts";
import { Done, may, route } from "./route.ts";

/** Among the allowed domains, it admits everyone whom the provider signs in. */
export const ANY_DOMAIN = "*";

const Line = (most: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(most)
    .regex(/^\P{C}*$/u, "This cannot hold control characters");

const Domain = z
  .string()
  .trim()
  .toLowerCase()
  .max(253)
  .overwrite((text) => text.replace(/^@/, ""))
  .regex(/^(\*|[a-z0-9-]+(\.[a-z0-9-]+)*)$/, "Give a domain such as example.com, or * for all");

const Issuer = Line(500)
  .overwrite((text) => text.replace(/\/\.well-known\/openid-configuration$/, ""))
  .refine((text) => /^https?:\/\/[^?#@]+$/.test(text) && URL.canParse(text), {
    error: "Give the provider's address, such as https://accounts.example.com",
  });

export const GroupRule = z
  .object({
    group: Line(300),
    role: z.enum([...Role.options, "admin"]),
    project: Line(200).optional().describe("By id or name. Not for admin"),
  })
  .refine(({ role, project }) => (role === "admin") === (project === undefined), {
    error: "A viewer, member or maintainer needs a project, and an administrator takes none",
  });
export type GroupRule = z.infer<typeof GroupRule>;

export const SignOnChange = z
  .object({
    name: Line(60).describe("What the sign-in page calls the provider"),
    issuer: Issuer,
    clientId: Line(500),
    clientSecret: Line(2000).nullable().describe("Null for a client that has none"),
    domains: z.array(Domain).max(100).describe("Whose verified addresses may sign in"),
    groupsClaim: Line(200),
    groups: z.array(GroupRule).max(500),
  })
  .partial();
export type SignOnChange = z.infer<typeof SignOnChange>;

export const SignOn = z.object({
  redirectUri: z.string().describe("To register with the provider"),
  provider: z
    .object({
      name: z.string(),
      issuer: z.string(),
      clientId: z.string(),
      hasSecret: z.boolean(),
      domains: z.array(z.string()),
      groupsClaim: z.string(),
      groups: z.array(GroupRule),
    })
    .nullable(),
});
export type SignOn = z.infer<typeof SignOn>;

export const signOnApi = {
  show: route({
    method: "GET",
    path: "/sign-on",
    summary: "Show the settings of single sign-on",
    access: may("administer", "installation"),
    response: SignOn,
  }),
  set: route({
    method: "PATCH",
    path: "/sign-on",
    summary: "Connect an OpenID Connect provider, or change its settings. What is left out stays as it is",
    access: may("credentials", "installation"),
    body: SignOnChange,
    response: SignOn,
  }),
  remove: route({
    method: "DELETE",
    path: "/sign-on",
    summary: "Disconnect the sign-on provider. People, their roles and their sessions stay",
    access: may("credentials", "installation"),
    response: Done,
  }),
  offer: route({
    method: "GET",
    path: "/sign-on/offer",
    summary: "Show the ways to sign in",
    access: "public",
    response: z.object({
      provider: z.object({ name: z.string(), url: z.string().describe("Where a sign-in begins") }).nullable(),
      team: z.boolean().describe("Whether the installation has more than one person"),
    }),
  }),
  start: route({
    method: "GET",
    path: "/sign-on/start",
    summary: "Send a browser to the provider",
    access: "public",
    query: z.object({ next: z.string().max(16_000).optional().describe("The page to open afterwards") }),
    response: "text/plain",
  }),
  callback: route({
    method: "GET",
    path: "/sign-on/callback",
    summary: "Where the provider sends a browser back",
    access: "public",
    response: "text/plain",
  }),
  link: route({
    method: "POST",
    path: "/me/identity",
    summary: "Begin to link your identity at the provider, and give the address at which this browser finishes it",
    access: may("credentials", "self"),
    body: z.object({ next: z.string().max(200).default("/account") }),
    response: z.object({ url: z.string() }),
  }),
  unlink: route({
    method: "DELETE",
    path: "/users/:user/identity",
    summary:
      "Forget a person's identity at the provider, end the sessions that it began, and take the roles that its groups gave",
    access: may("credentials", "installation"),
    response: Done,
  }),
};
