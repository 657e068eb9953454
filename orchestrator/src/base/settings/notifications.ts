import * as z from "zod";

export const notificationVariables = {
  DESKHAND_SMTP_URL: z
    .url({ protocol: /^smtps?$/, hostname: /./, error: "expected an address such as smtps://user:password@host" })
    .optional()
    .meta({
      description: "The mail server, as `smtps://USER:PASSWORD@HOST` or `smtp://HOST:PORT`.",
      whenUnset: "No mail is sent",
    }),
  DESKHAND_MAIL_FROM: z
    .string()
    .trim()
    .regex(/^([^\s<>@]+@[^\s<>@]+|[^\r\n<>]*<[^\s<>@]+@[^\s<>@]+>)$/, "expected a mail address")
    .optional()
    .describe("The sender of mail, such as `Deskhand <deskhand@example.com>`. `DESKHAND_SMTP_URL` needs it."),
  DESKHAND_NOTIFY_SECONDS: z.coerce
    .number<string>({ error: "expected a number" })
    .min(0)
    .max(3600)
    .default(10)
    .describe(
      "How long a notification waits for an answer, or for more to join it. A burst waits up to six times this.",
    ),
};

export function mailSettingsOf(
  { DESKHAND_SMTP_URL: url, DESKHAND_MAIL_FROM: from }: { DESKHAND_SMTP_URL?: string; DESKHAND_MAIL_FROM?: string },
  context: z.RefinementCtx,
): { url: string; from: string } | undefined {
  if (url && !from) {
    const message = "DESKHAND_SMTP_URL is set, so set this to the address that mail comes from";
    context.addIssue({ code: "custom", path: ["DESKHAND_MAIL_FROM"], message });
  }
  return url && from ? { url, from } : undefined;
}
