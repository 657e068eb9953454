import * as z from "zod";
import { Variable } from "./projects.ts";
import { Done, may, route, Timestamp } from "./route.ts";

/** A value that is sent in a header. A shorter one could not be masked without garbling other text. */
export const SecretValue = z
  .string()
  .trim()
  .min(8, "A secret has at least 8 characters")
  .max(8000)
  .regex(/^[ -~]*$/, "A secret is one line of ASCII, because it is sent in a header");

export const Secret = z.object({
  name: z.string().describe("The variable that holds its placeholder in a sandbox"),
  hosts: z.array(z.string()),
  placeholder: z.string(),
  problem: z.string().nullable().describe("Why it is not being used"),
  updatedAt: Timestamp,
});
export type Secret = z.infer<typeof Secret>;

export const SecretChange = z.object({
  value: SecretValue.optional().describe("Needed for a new secret, and to add a host. It is never shown again"),
  hosts: z
    .array(z.string().trim().min(1).max(2000))
    .min(1, "A secret needs a host")
    .max(20)
    .optional()
    .describe("`host` or `host:port` for HTTPS; `http://host:port` for plain HTTP to a private address"),
});
export type SecretChange = z.infer<typeof SecretChange>;

export const SecretName = Variable.shape.name.max(100);

export const secretApi = {
  list: route({
    method: "GET",
    path: "/projects/:project/secrets",
    summary: "List a project's host-locked secrets, without their values",
    access: may("read", "project"),
    response: z.array(Secret),
  }),
  set: route({
    method: "PUT",
    path: "/projects/:project/secrets/:secret",
    summary: "Add a host-locked secret, or change its value or hosts",
    access: may("maintain", "project"),
    body: SecretChange,
    response: Secret,
  }),
  remove: route({
    method: "DELETE",
    path: "/projects/:project/secrets/:secret",
    summary: "Forget a secret. Its placeholder stops working at once",
    access: may("maintain", "project"),
    response: Done,
  }),
};
