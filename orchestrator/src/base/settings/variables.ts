import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { messageOf } from "../errors.ts";
import { bucketVariables } from "./bucket.ts";
import { CLUSTER_MAX_AWAKE, kubernetesVariables } from "./kubernetes.ts";
import { notificationVariables } from "./notifications.ts";
import { previewVariables } from "./previews.ts";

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

const server = {
  DESKHAND_PORT: number()
    .int()
    .min(0)
    .max(65_535)
    .default(4780)
    .describe("The port to listen on. 0 takes any free port."),
  DESKHAND_BIND: z.string().default("127.0.0.1").describe("The address to listen on."),
  DESKHAND_URL: address
    .transform((url) => url.replace(/\/+$/, ""))
    .optional()
    .describe("The server's public address. With `DESKHAND_TOKEN`, it is the server that the CLI calls."),
  DESKHAND_TOKEN: z.string().optional().describe("The token that the CLI sends to `DESKHAND_URL`."),
  ...previewVariables,
  DESKHAND_PROXY_HOPS: number()
    .int()
    .min(0)
    .max(10)
    .default(0)
    .describe("How many reverse proxies are in front. With any, a caller's address is read from `X-Forwarded-For`."),
  DESKHAND_DRAIN_SECONDS: number()
    .min(0)
    .max(3600)
    .default(20)
    .describe("How long the server waits for work under way after SIGTERM."),
  DESKHAND_LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"])
    .default("warn")
    .describe("How much the server logs."),
};

const storage = {
  DESKHAND_HOME: folder(defaultHome).meta({
    description: "The data folder, which holds one installation's database, mirrors and keys.",
    whenUnset: "`~/.local/share/deskhand`; as root, `/var/lib/deskhand`",
  }),
  DESKHAND_CACHE: folder(defaultCache).meta({
    description: "The folder of programs, agents and the private Docker engine, which installations share.",
    whenUnset: "`~/.cache/deskhand`; as root, `/var/cache/deskhand`",
  }),
  DATABASE_URL: z.string().optional().meta({
    description: "The address of a Postgres server to use.",
    whenUnset: "The embedded Postgres",
  }),
  DESKHAND_DATABASE_URL_FILE: fileText
    .optional()
    .describe("A file that holds the database's address. `DATABASE_URL` wins over it."),
  DESKHAND_MAX_FILE_MB: number().positive().default(5120).describe("The size of the largest stored file."),
  DESKHAND_MIN_FREE_MB: number()
    .min(0)
    .default(2048)
    .describe("No new sandbox starts while the data folder has less free space than this."),
  DESKHAND_ENVIRONMENTS_MB: number()
    .positive()
    .default(20_480)
    .describe("The disk space for all projects' environments. The least recently used make room for a new one."),
  DESKHAND_KEEP_ENVIRONMENTS_DAYS: days
    .default(14)
    .describe("An environment is deleted when no task has used it for this long."),
  DESKHAND_RECORDINGS_MB: number()
    .positive()
    .max(2 ** 30)
    .default(10_240)
    .describe("The space for all recordings. The oldest parts make room for new ones."),
  DESKHAND_TASK_RECORDING_MB: number()
    .positive()
    .max(2 ** 30)
    .default(1024)
    .describe("The space for one task's recording. Its oldest parts make room for new ones."),
  DESKHAND_KEEP_RECORDINGS_DAYS: days.default(30).describe("Each part of a recording is deleted at this age."),
  DESKHAND_KEEP_ASLEEP_DAYS: days.optional().meta({
    description: "After this long asleep, a sandbox is stopped, which frees its volume.",
    whenUnset: "For ever",
  }),
  DESKHAND_KEEP_TASKS_DAYS: days.optional().meta({
    description: "A done or cancelled task is deleted when it has not changed for this long.",
    whenUnset: "For ever",
  }),
  DESKHAND_KEEP_AUDIT_DAYS: days.optional().meta({
    description: "An entry of the audit log is deleted at this age.",
    whenUnset: "For ever",
  }),
};

const sandboxes = {
  DOCKER_HOST: z.string().optional().meta({
    description: "The Docker engine that runs sandboxes.",
    whenUnset: "The `docker` command's engine, or else a private one",
  }),
  DESKHAND_OCI_RUNTIME: z.string().optional().meta({
    description: "The OCI runtime of sandboxes, by its name in the engine.",
    whenUnset: "The engine's default",
  }),
  DESKHAND_MAX_AWAKE: number()
    .int()
    .min(1)
    .optional()
    .meta({
      description: "How many sandboxes may be awake at once.",
      whenUnset: `One for each 1.5 GB of the engine's memory beyond the first; ${CLUSTER_MAX_AWAKE} on Kubernetes`,
    }),
  DESKHAND_SPARES: number()
    .int()
    .min(0)
    .max(100)
    .default(1)
    .describe(
      "How many spares to keep while there is room. A spare is a sandbox started ahead of a task, and used once. The projects in recent use share them.",
    ),
  DESKHAND_BUILD_MINUTES: number()
    .positive()
    .max(1440)
    .default(60)
    .describe("How long the build of an environment may take."),
  DESKHAND_RESTART_DELAYS: list
    .pipe(z.array(number().min(0).max(86_400)))
    .default([2, 8, 30])
    .describe("The seconds before each restart of a crashed sandbox. One crash more than the list holds fails it."),
  DESKHAND_HEARTBEAT_SECONDS: number()
    .positive()
    .default(10)
    .describe("How often a sandbox is asked whether it is alive. About five missed beats count as a crash."),
  DESKHAND_SILENCE_SECONDS: number()
    .positive()
    .default(600)
    .describe("How long an agent may be silent in a turn before its task asks for a person."),
  DESKHAND_MODEL_PATIENCE_SECONDS: number()
    .min(0)
    .max(7200)
    .default(600)
    .describe("How long a request is retried while its model's provider fails."),
  DESKHAND_MODEL_RETRY_DELAYS: list
    .pipe(z.array(number().min(0).max(86_400)))
    .default([300, 1200, 3600, 10_800])
    .describe("The seconds before each time that a task tries again by itself, after its provider has failed a turn."),
};

const otherHosts = {
  HTTP_PROXY: z
    .string()
    .optional()
    .describe("The proxy for plain HTTP requests to providers, forges, repositories and the web."),
  HTTPS_PROXY: z.string().optional().describe("The proxy for HTTPS requests to the same."),
  NO_PROXY: z
    .string()
    .optional()
    .describe("The hosts, domains, `host:port` pairs and address ranges that are reached without a proxy."),
  DESKHAND_PRIVATE_HOSTS: list
    .pipe(z.array(z.string().regex(/^.+:\d+$/, "expected host:port")))
    .default([])
    .describe(
      "The `host:port` pairs on private addresses that a sandbox may be allowed to reach, and that webhooks and notifications may go to.",
    ),
  DESKHAND_FETCH_SECONDS: number().positive().default(60).describe("How often mirrors are fetched in the background."),
  DESKHAND_FORGE_POLL_SECONDS: number()
    .min(0.1)
    .max(3600)
    .default(30)
    .describe(
      "How often a forge is asked about each open pull request, and for the labels and mentions of automations.",
    ),
  DESKHAND_FORGE_ROUNDS: number()
    .int()
    .min(0)
    .max(100)
    .default(5)
    .describe("How many times a pull request's feedback goes to the agent before a person is asked. 0 always asks."),
};

/**
 * Every variable, under its heading in docs/settings.md, which `npm run reference` writes from this.
 * `whenUnset` puts a default into words, where it is not one fixed value.
 */
export const variableGroups = {
  "The server": server,
  Storage: storage,
  "Object storage": bucketVariables,
  Sandboxes: sandboxes,
  Kubernetes: kubernetesVariables,
  "Other hosts": otherHosts,
  Notifications: notificationVariables,
};

export const Environment = z.object({
  ...server,
  ...storage,
  ...bucketVariables,
  ...sandboxes,
  ...kubernetesVariables,
  ...otherHosts,
  ...notificationVariables,
});
