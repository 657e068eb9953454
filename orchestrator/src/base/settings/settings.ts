import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { messageOf, UserError } from "../errors.ts";
import { bucketSettingsOf, bucketVariables } from "./bucket.ts";
import { CLUSTER_MAX_AWAKE, kubernetesSettingsOf, kubernetesVariables } from "./kubernetes.ts";

const isRoot = process.getuid?.() === 0;
const defaultHome = isRoot ? "/var/lib/deskhand" : join(homedir(), ".local", "share", "deskhand");
const defaultCache = isRoot ? "/var/cache/deskhand" : join(homedir(), ".cache", "deskhand");

const folder = (fallback: string) =>
  z
    .string()
    .default(fallback)
    .transform((path) => resolve(path));
const number = () => z.coerce.number<string>({ error: "expected a number" });
const days = number().positive().max(36_500);
const list = z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean));
const address = z.url({ protocol: /^https?$/, error: "expected an http or https address" });
const fileText = z.string().transform((path, context) => {
  try {
    return readFileSync(path, "utf8").trim();
  } catch (error) {
    context.addIssue({ code: "custom", message: messageOf(error) });
    return z.NEVER;
  }
});

const Environment = z.object({
  DESKHAND_HOME: folder(defaultHome),
  DESKHAND_CACHE: folder(defaultCache),
  DESKHAND_PORT: number().int().min(0).max(65_535).default(4780),
  DESKHAND_BIND: z.string().default("127.0.0.1"),
  DESKHAND_URL: address.transform((url) => url.replace(/\/+$/, "")).optional(),
  DESKHAND_TOKEN: z.string().optional(),
  DESKHAND_RESTART_DELAYS: list.pipe(z.array(number().min(0).max(86_400))).default([2, 8, 30]),
  DESKHAND_PRIVATE_HOSTS: list.pipe(z.array(z.string().regex(/^.+:\d+$/, "expected host:port"))).default([]),
  DESKHAND_MAX_AWAKE: number().int().min(1).optional(),
  DESKHAND_SPARES: number().int().min(0).max(100).default(1),
  DESKHAND_OCI_RUNTIME: z.string().optional(),
  DESKHAND_MIN_FREE_MB: number().min(0).default(2048),
  DESKHAND_MAX_FILE_MB: number().positive().default(5120),
  DESKHAND_SILENCE_SECONDS: number().positive().default(600),
  DESKHAND_MODEL_PATIENCE_SECONDS: number().min(0).max(7200).default(600),
  DESKHAND_MODEL_RETRY_DELAYS: list.pipe(z.array(number().min(0).max(86_400))).default([300, 1200, 3600, 10_800]),
  DESKHAND_HEARTBEAT_SECONDS: number().positive().default(10),
  DESKHAND_FETCH_SECONDS: number().positive().default(60),
  DESKHAND_PROXY_HOPS: number().int().min(0).max(10).default(0),
  DESKHAND_DRAIN_SECONDS: number().min(0).max(3600).default(20),
  DESKHAND_KEEP_AUDIT_DAYS: days.optional(),
  DESKHAND_KEEP_TASKS_DAYS: days.optional(),
  DESKHAND_KEEP_ASLEEP_DAYS: days.optional(),
  DESKHAND_FORGE_POLL_SECONDS: number().min(0.1).max(3600).default(30),
  DESKHAND_FORGE_ROUNDS: number().int().min(0).max(100).default(5),
  DESKHAND_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("warn"),
  DATABASE_URL: z.string().optional(),
  DESKHAND_DATABASE_URL_FILE: fileText.optional(),
  ...bucketVariables,
  ...kubernetesVariables,
  DOCKER_HOST: z.string().optional(),
  HTTP_PROXY: z.string().optional(),
  HTTPS_PROXY: z.string().optional(),
  NO_PROXY: z.string().optional(),
});

const Settings = Environment.transform((env, context) => ({
  home: env.DESKHAND_HOME,
  cache: env.DESKHAND_CACHE,
  port: env.DESKHAND_PORT,
  bind: env.DESKHAND_BIND,
  url: env.DESKHAND_URL,
  token: env.DESKHAND_TOKEN,
  restartDelays: env.DESKHAND_RESTART_DELAYS,
  privateHosts: env.DESKHAND_PRIVATE_HOSTS,
  maxAwake: env.DESKHAND_MAX_AWAKE ?? (env.DESKHAND_RUNTIME === "kubernetes" ? CLUSTER_MAX_AWAKE : undefined),
  spares: env.DESKHAND_SPARES,
  ociRuntime: env.DESKHAND_OCI_RUNTIME,
  minFreeMb: env.DESKHAND_MIN_FREE_MB,
  maxFileMb: env.DESKHAND_MAX_FILE_MB,
  silenceSeconds: env.DESKHAND_SILENCE_SECONDS,
  modelPatienceSeconds: env.DESKHAND_MODEL_PATIENCE_SECONDS,
  modelRetryDelays: env.DESKHAND_MODEL_RETRY_DELAYS,
  heartbeatSeconds: env.DESKHAND_HEARTBEAT_SECONDS,
  fetchSeconds: env.DESKHAND_FETCH_SECONDS,
  proxyHops: env.DESKHAND_PROXY_HOPS,
  drainSeconds: env.DESKHAND_DRAIN_SECONDS,
  keepDays: {
    audit: env.DESKHAND_KEEP_AUDIT_DAYS,
    tasks: env.DESKHAND_KEEP_TASKS_DAYS,
    asleep: env.DESKHAND_KEEP_ASLEEP_DAYS,
  },
  forgePollSeconds: env.DESKHAND_FORGE_POLL_SECONDS,
  forgeRounds: env.DESKHAND_FORGE_ROUNDS,
  logLevel: env.DESKHAND_LOG_LEVEL,
  databaseUrl: env.DATABASE_URL ?? env.DESKHAND_DATABASE_URL_FILE,
  bucket: bucketSettingsOf(env, context),
  kubernetes: kubernetesSettingsOf(env, context),
  dockerHost: env.DOCKER_HOST,
  proxy: { http: env.HTTP_PROXY, https: env.HTTPS_PROXY, none: env.NO_PROXY },
}));
export type Settings = z.infer<typeof Settings>;

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const { http_proxy, https_proxy, no_proxy } = env;
  const given = Object.entries({ HTTP_PROXY: http_proxy, HTTPS_PROXY: https_proxy, NO_PROXY: no_proxy, ...env });
  const parsed = Settings.safeParse(Object.fromEntries(given.filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => `${String(issue.path[0])} is not valid: ${issue.message}.`);
  throw new UserError("bad_setting", faults.join(" "));
}
