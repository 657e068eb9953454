import * as z from "zod";

export const previewVariables = {
  DESKHAND_PREVIEW_DOMAIN: z
    .string()
    .trim()
    .toLowerCase()
    .transform((text) => text.replace(/^\*\.|\.$/g, ""))
    .pipe(z.string().regex(/^([a-z0-9-]+\.)*[a-z][a-z0-9-]*$/, "expected a domain alone, such as example.net"))
    .default("localhost")
    .describe("The domain under which previews get their host names. It must be another site than `DESKHAND_URL`."),
};

/** Without the list of public suffixes, two names under one such as `co.uk` count as one site too. */
const siteOf = (name: string) => name.split(".").slice(-2).join(".");

export function previewDomainOf(
  { DESKHAND_PREVIEW_DOMAIN: domain, DESKHAND_URL: url }: { DESKHAND_PREVIEW_DOMAIN: string; DESKHAND_URL?: string },
  context: z.RefinementCtx,
): string {
  if (url && domain !== "localhost" && siteOf(domain) === siteOf(new URL(url).hostname)) {
    const message = `a preview could set cookies for Deskhand, which is under ${siteOf(domain)} too. Use a domain with another ending`;
    context.addIssue({ code: "custom", path: ["DESKHAND_PREVIEW_DOMAIN"], message });
  }
  return domain;
}
