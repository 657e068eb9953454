import * as z from "zod";

/** Names an archive that the `environment` service gives at `/<id>`. */
export const EnvironmentRef = z.object({ id: z.string() });
export type EnvironmentRef = z.infer<typeof EnvironmentRef>;

export const SetupRequest = z.object({
  /** Null installs the toolchains alone. */
  script: z.string().nullable(),
  /** It is the startup script, which may start servers and never return. */
  standsIn: z.boolean(),
});
export type SetupRequest = z.infer<typeof SetupRequest>;

/** In a sandbox for checks: the project's script, and then each check's command. */
export const CheckRequest = z.object({ kind: z.enum(["setup", "startup", "check"]), script: z.string() });
export type CheckRequest = z.infer<typeof CheckRequest>;

export const SetupReport = z.discriminatedUnion("type", [
  z.object({ type: z.literal("log"), text: z.string() }),
  /** The last line. `failure` is a sentence, or null if all went well. `status` is there if the script itself failed. */
  z.object({ type: z.literal("ended"), failure: z.string().max(2000).nullable(), status: z.int().optional() }),
]);
export type SetupReport = z.infer<typeof SetupReport>;
