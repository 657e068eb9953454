import type * as z from "zod";
import { UserError } from "../errors.ts";
import { bucketSettingsOf } from "./bucket.ts";
import { CLUSTER_MAX_AWAKE, kubernetesSettingsOf } from "./kubernetes.ts";
import { mailSettingsOf } from "./notifications.ts";
import { previewDomainOf } from "./previews.ts";
import { Environment } from "./variables.ts";

const Settings = Environment.transform((env, context) => ({
  home: env.DESKHAND_HOME,
  cache: env.DESKHAND_CACHE,
  port: env.DESKHAND_PORT,
  bind: env.DESKHAND_BIND,
  url: env.DESKHAND_URL,
  previewDomain: previewDomainOf(env, context),
  token: env.DESKHAND_TOKEN,
  restartDelays: env.DESKHAND_RESTART_DELAYS,
  privateHosts: env.DESKHAND_PRIVATE_HOSTS,
  maxAwake: env.DESKHAND_MAX_AWAKE ?? (env.DESKHAND_RUNTIME === "kubernetes" ? CLUSTER_MAX_AWAKE : undefined),
  spares: env.DESKHAND_SPARES,
  ociRuntime: env.DESKHAND_OCI_RUNTIME,
  minFreeMb: env.DESKHAND_MIN_FREE_MB,
  environmentsMb: env.DESKHAND_ENVIRONMENTS_MB,
  recordings: {
    totalMb: env.DESKHAND_RECORDINGS_MB,
    taskMb: env.DESKHAND_TASK_RECORDING_MB,
    keepDays: env.DESKHAND_KEEP_RECORDINGS_DAYS,
  },
  buildMinutes: env.DESKHAND_BUILD_MINUTES,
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
    environments: env.DESKHAND_KEEP_ENVIRONMENTS_DAYS,
    asleep: env.DESKHAND_KEEP_ASLEEP_DAYS,
  },
  forgePollSeconds: env.DESKHAND_FORGE_POLL_SECONDS,
  forgeRounds: env.DESKHAND_FORGE_ROUNDS,
  logLevel: env.DESKHAND_LOG_LEVEL,
  databaseUrl: env.DATABASE_URL ?? env.DESKHAND_DATABASE_URL_FILE,
  bucket: bucketSettingsOf(env, context),
  kubernetes: kubernetesSettingsOf(env, context),
  mail: mailSettingsOf(env, context),
  notifySeconds: env.DESKHAND_NOTIFY_SECONDS,
  dockerHost: env.DOCKER_HOST,
  proxy: { http: env.HTTP_PROXY, https: env.HTTPS_PROXY, none: env.NO_PROXY },
}));
export type Settings = z.infer<typeof Settings>;

export const VARIABLE_NAMES: string[] = Object.keys(Environment.shape);

export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const { http_proxy, https_proxy, no_proxy } = env;
  const given = Object.entries({ HTTP_PROXY: http_proxy, HTTPS_PROXY: https_proxy, NO_PROXY: no_proxy, ...env });
  const parsed = Settings.safeParse(Object.fromEntries(given.filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => `${String(issue.path[0])} is not valid: ${issue.message}.`);
  throw new UserError("bad_setting", faults.join(" "));
}
