import * as z from "zod";
import { Done, may, route, Timestamp } from "./route.ts";
import { SecretValue } from "./secrets.ts";

export const IntegrationName = z
  .string()
  .regex(
    /^[a-z][a-z0-9-]{0,23}$/,
    "An integration's name has up to 24 small letters, digits and -, and starts with a letter",
  );

export const IntegrationAccess = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("none") }),
  z.object({
    kind: z.literal("token"),
    token: SecretValue,
    header: z
      .string()
      .regex(/^[A-Za-z][\w-]{0,99}$/, "A header's name has only letters, digits and -")
      .optional()
      .describe("Send the token as it is in this header, and not as `Authorization: Bearer`"),
  }),
  z.object({
    kind: z.literal("oauth"),
    clientId: z.string().trim().min(1).max(2000).optional().describe("For a server that registers no clients itself"),
    clientSecret: SecretValue.optional(),
    scope: z.string().trim().min(1).max(2000).optional().describe("By default, what the server asks for"),
  }),
]);
export type IntegrationAccess = z.infer<typeof IntegrationAccess>;

export const Integration = z.object({
  name: z.string(),
  url: z.string(),
  access: z.enum(["none", "token", "oauth"]),
  signedOut: z.boolean().describe("It uses OAuth, and a person must sign in"),
  problem: z.string().nullable().describe("Why the last contact failed"),
  tools: z.array(z.object({ name: z.string(), description: z.string(), enabled: z.boolean() })),
  checkedAt: Timestamp.nullable().describe("When its tools were last listed"),
});
export type Integration = z.infer<typeof Integration>;

export const NewIntegration = z.object({
  url: z.string().trim().min(1).max(2000),
  access: IntegrationAccess.default({ kind: "none" }),
});
export type NewIntegration = z.infer<typeof NewIntegration>;

const one = "/projects/:project/integrations/:integration";

export const integrationApi = {
  list: route({
    method: "GET",
    path: "/projects/:project/integrations",
    summary: "List a project's integrations and their tools",
    access: may("read", "project"),
    response: z.array(Integration),
  }),
  connect: route({
    method: "PUT",
    path: one,
    summary: "Check a remote MCP server and store it, replacing an integration of the same name",
    access: may("maintain", "project"),
    body: NewIntegration,
    response: Integration,
  }),
  signIn: route({
    method: "POST",
    path: `${one}/sign-in`,
    summary: "Begin an OAuth sign-in, and give the address at which a person finishes it",
    access: may("maintain", "project"),
    response: z.object({ url: z.string() }),
  }),
  callback: route({
    method: "GET",
    path: "/integrations/callback",
    summary: "Where an OAuth server sends the person back. The single-use `state` is its credential",
    access: "public",
    query: z.object({
      state: z.string().max(200).default(""),
      code: z.string().max(8000).optional(),
      iss: z.string().max(2000).optional(),
      error: z.string().max(200).optional(),
      error_description: z.string().max(2000).optional(),
    }),
    response: "text/plain",
  }),
  check: route({
    method: "POST",
    path: `${one}/check`,
    summary: "List an integration's tools again",
    access: may("maintain", "project"),
    response: Integration,
  }),
  setTool: route({
    method: "PATCH",
    path: `${one}/tools`,
    summary: "Offer one of an integration's tools to agents, or withhold it",
    access: may("maintain", "project"),
    body: z.object({ name: z.string().max(200), enabled: z.boolean() }),
    response: Integration,
  }),
  remove: route({
    method: "DELETE",
    path: one,
    summary: "Forget an integration and its credential",
    access: may("maintain", "project"),
    response: Done,
  }),
};
