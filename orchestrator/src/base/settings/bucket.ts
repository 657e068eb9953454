import * as z from "zod";

export const bucketVariables = {
  DESKHAND_S3_BUCKET: z
    .string()
    .regex(/^[a-z0-9][a-z0-9.-]{2,62}(\/[\w.-]+)*\/?$/, "expected a bucket's name, or NAME/FOLDER")
    .optional()
    .describe("The bucket for stored files and checkpoints, as `NAME` or `NAME/FOLDER`."),
  DESKHAND_S3_ENDPOINT: z
    .url({ protocol: /^https?$/, error: "expected an http or https address" })
    .refine((url) => !url.includes("@"), "give the keys in their own settings")
    .optional()
    .meta({
      description: "The address of an S3-compatible server.",
      whenUnset: "AWS",
    }),
  DESKHAND_S3_REGION: z.string().default("us-east-1").describe("The bucket's region."),
  DESKHAND_S3_ACCESS_KEY: z
    .string()
    .optional()
    .describe("The access key, which a bucket needs. `AWS_` variables and instance roles are not used."),
  DESKHAND_S3_SECRET_KEY: z.string().optional().describe("The secret of that key."),
};

export interface BucketSettings {
  name: string;
  /** Empty, or a folder with its slash. */
  prefix: string;
  endpoint: string | undefined;
  region: string;
  accessKey: string;
  secretKey: string;
}

export function bucketSettingsOf(
  env: z.infer<z.ZodObject<typeof bucketVariables>>,
  context: z.RefinementCtx,
): BucketSettings | undefined {
  const needed = ["DESKHAND_S3_BUCKET", "DESKHAND_S3_ACCESS_KEY", "DESKHAND_S3_SECRET_KEY"] as const;
  if (!env.DESKHAND_S3_ENDPOINT && needed.every((name) => !env[name])) return undefined;
  for (const name of needed.filter((each) => !env[each])) {
    context.addIssue({ code: "custom", path: [name], message: "object storage needs it, and it is not set" });
  }
  const [name = "", ...folders] = env.DESKHAND_S3_BUCKET?.split("/").filter(Boolean) ?? [];
  return {
    name,
    prefix: folders.map((folder) => `${folder}/`).join(""),
    endpoint: env.DESKHAND_S3_ENDPOINT?.replace(/\/+$/, ""),
    region: env.DESKHAND_S3_REGION,
    accessKey: env.DESKHAND_S3_ACCESS_KEY ?? "",
    secretKey: env.DESKHAND_S3_SECRET_KEY ?? "",
  };
}
