import { execFile } from "node:child_process";
import { delimiter } from "node:path";
import { promisify } from "node:util";
import type { RegistryPreset } from "@deskhand/protocol";
import type { Assignment } from "@deskhand/protocol/link";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { type Destination, destinationOf } from "../../../base/egress/address.ts";
import { extraCertificates } from "../../../base/egress/certificates.ts";
import type { Send } from "../../../base/egress/client.ts";
import type { Log } from "../../../base/log.ts";
import { findDebian, readAptSources } from "../../../host/programs/apt.ts";
import { toolEnvironment } from "../../../host/programs/command.ts";
import { borrowCondaPrograms } from "../../../host/programs/conda.ts";
import { readToolSettings } from "../../../host/programs/files.ts";
import type { Runtime } from "../../../host/runtime/runtime.ts";
import { labelOf } from "./allowlist.ts";
import { createAsking, remembered } from "./asking.ts";
import { cargo } from "./cargo.ts";
import { conda } from "./conda.ts";
import { go } from "./go.ts";
import { askImageDefaults } from "./image-defaults.ts";
import { createLearning, type Learn } from "./learning.ts";
import { maven } from "./maven.ts";
import { type Pip, readPip } from "./pip.ts";
import { type ToolRegistry, type ToolSettings, withoutCredentials } from "./tool-registry.ts";
import { askYarnAlias } from "./yarn.ts";

/** Where the server's own package tools get their packages. No credential of theirs is ever kept. */
export interface Registries {
  /** What a sandbox needs to use the same ones. */
  read(): Promise<Assignment["registries"]>;
  destinations(): Promise<Destination[]>;
  /** The same, by tool. */
  preset(): Promise<RegistryPreset>;
  /** It may take minutes, so no task waits for it. */
  learn: Learn;
  close(): void;
}

interface Dependencies {
  /** The server's environment, which npm reads its own settings from. */
  env: NodeJS.ProcessEnv;
  log: Log;
  /** The folder of the machine's cache. */
  cache: string;
  send: Send;
  /** Called once the preset has gained a registry. */
  onLearnt(): void;
  /** For the tools whose default the server cannot name. */
  askImage?: Runtime["ask"];
  etc?: string;
  borrow?: typeof borrowCondaPrograms;
}

interface Found {
  registries: Assignment["registries"];
  byTool: Record<"npm" | "pip" | "apt", Destination[]>;
  hasPipIndex: boolean;
}

const TOOLS = [conda, go, cargo, maven];

const FRESH_MS = 5 * 60_000;

/** Starts reading at once, and later refreshes behind its callers, so that no task waits for npm. */
export function createRegistries(dependencies: Dependencies): Registries {
  const { env, log, cache, send, onLearnt, askImage, etc = "/etc", borrow = borrowCondaPrograms } = dependencies;
  let npm: Record<string, unknown> = {};
  async function load(): Promise<Found> {
    const pip = readPip(env, etc);
    try {
      npm = await readNpmConfig(env);
      if (!npm.registry) log.warn("npm hides its registry's address, as it holds a secret, so sandboxes cannot use it");
    } catch (error) {
      // npm's own output may quote its settings, so only the kind of failure is logged.
      const code = error instanceof Error && "code" in error ? error.code : "unreadable";
      log.warn({ code }, "`npm config list` failed, so sandboxes may be unable to install npm packages");
    }
    return gather(npm, await pip, env, etc);
  }

  const asking = createAsking(env, cache, send);
  const ask = (tool: ToolRegistry, question: string, how: () => Promise<unknown[]>) =>
    remembered(cache, `${tool.name} ${question}`, async () => cleaned(await how()));

  async function survey({ tool, urls, usesDefault }: ToolSettings & { tool: ToolRegistry }) {
    const defaults = usesDefault ? await ask(tool, "defaults", () => tool.askDefaults(asking)) : [];
    const all = [...cleaned(urls), ...defaults];
    const onward = await Promise.all(all.map((url) => ask(tool, url, async () => tool.askOnward?.(url, asking) ?? [])));
    return { tool, found: destinationsOf([...all, ...onward.flat()]), lacks: usesDefault && defaults.length === 0 };
  }

  async function yarn() {
    const [usual, alias] = cleaned(await remembered(cache, "Yarn", () => askYarnAlias(asking)));
    return ["Yarn", destinationsOf((await current()).registries.npm === usual ? [alias] : [])] as const;
  }

  async function imageDefaults() {
    const { registries, hasPipIndex } = await current();
    const defaultsOf = async (tool: "pip" | "apt", isNamed: boolean) =>
      isNamed ? [] : destinationsOf(await askImageDefaults(tool, cache, askImage));
    return { pip: await defaultsOf("pip", hasPipIndex), apt: await defaultsOf("apt", !!registries.apt) };
  }

  const current = kept(load);
  const settings = kept(() => Promise.all(TOOLS.map(async (tool) => ({ tool, ...(await tool.settings(env, etc)) }))));
  // Apart from the settings, since asking a tool takes time, and a sandbox's start needs none of the answers.
  const askAll = async () => Promise.all([yarn(), Promise.all((await settings()).map(survey)), imageDefaults()]);
  let others = kept(askAll);
  async function byTool() {
    const [{ byTool }, [alias, tools, image]] = await Promise.all([current(), others()]);
    const basic = { npm: byTool.npm, pip: [...byTool.pip, ...image.pip], apt: [...byTool.apt, ...image.apt] };
    return [...Object.entries(basic), alias, ...tools.map(({ tool, found }) => [tool.name, found] as const)];
  }

  const closing = new AbortController();
  const lacking = async () => (await others())[1].flatMap(({ tool, lacks }) => (lacks ? [tool] : []));
  async function fetchAndAsk(tool: ToolRegistry): Promise<void> {
    // The server's own JAVA_HOME or GOROOT would lead the fetched tool astray.
    const plain = toolEnvironment();
    const askIn = (bin: string) =>
      tool.askDefaults(createAsking({ ...plain, PATH: [bin, plain.PATH].join(delimiter) }, cache, send));
    const answer = await borrow(cache, tool.packages, askIn, closing.signal);
    await ask(tool, "defaults", async () => answer);
    // Requests are judged by the old preset until the new one is whole.
    const next = kept(askAll);
    await next();
    others = next;
    if ((await lacking()).includes(tool)) throw new Error("The tool was fetched, but named no address.");
    onLearnt();
  }

  return {
    learn: createLearning({ log, lacking, fetchAndAsk }),
    close: () => closing.abort(),
    async read() {
      const [{ registries }, tools] = await Promise.all([current(), settings()]);
      const joined = (part: "variables" | "homeFiles") => Object.assign({}, ...tools.map((each) => each[part]));
      return { ...registries, variables: joined("variables"), homeFiles: joined("homeFiles") };
    },
    destinations: async () => (await byTool()).flatMap(([, found]) => found),
    preset: async () =>
      (await byTool()).map(([name, found]) => ({
        kind: "package",
        name,
        hosts: [...new Set(found.map(labelOf))],
      })),
  };
}

function kept<T extends object>(fetchMethod: () => Promise<T>): () => Promise<T> {
  const cache = new LRUCache<"all", T>({ max: 1, ttl: FRESH_MS, perf: Date, allowStale: true, fetchMethod });
  void cache.forceFetch("all");
  return () => cache.forceFetch("all");
}

async function readNpmConfig(env: NodeJS.ProcessEnv): Promise<Record<string, unknown>> {
  const args = ["config", "list", "--json", "--no-update-notifier", "--logs-max=0"];
  const { stdout } = await promisify(execFile)("npm", args, { env, cwd: "/", timeout: 60_000 });
  return z.record(z.string(), z.unknown()).parse(JSON.parse(stdout));
}

async function gather(npm: Record<string, unknown>, pip: Pip, env: NodeJS.ProcessEnv, etc: string): Promise<Found> {
  const scopes = Object.entries(npm).flatMap(([name, value]) => {
    const scope = /^(@[\w.-]+):registry$/.exec(name)?.[1];
    const url = withoutCredentials(value);
    return scope && url ? [[scope, url] as const] : [];
  });
  const sources = await readAptSources(etc);
  const debian = await findDebian(etc, sources);
  const files = [env.NODE_EXTRA_CA_CERTS, npm.cafile, pip.cert].filter((file) => typeof file === "string");
  const inline = [npm.ca].flat().filter((pem) => typeof pem === "string");
  const index = withoutCredentials(pip.index);
  const extra = pip.extraIndexes.flatMap((url) => withoutCredentials(url) ?? []).join(" ");
  return {
    registries: {
      npm: withoutCredentials(npm.registry),
      npmScopes: Object.fromEntries(scopes),
      pip: {
        ...(index && { PIP_INDEX_URL: index, UV_DEFAULT_INDEX: index }),
        ...(extra && { PIP_EXTRA_INDEX_URL: extra, UV_INDEX: extra }),
        ...(pip.trustedHosts && { PIP_TRUSTED_HOST: pip.trustedHosts }),
      },
      apt: withoutCredentials(debian.main),
      aptSecurity: withoutCredentials(debian.security),
      certificates: extraCertificates([...(await Promise.all(files.map(readToolSettings))), ...inline]),
    },
    hasPipIndex: !!index || pip.defaults.length > 0,
    byTool: {
      npm: destinationsOf([npm.registry, ...scopes.map(([, url]) => url)]),
      pip: destinationsOf([pip.index, ...pip.extraIndexes, ...pip.defaults]),
      apt: destinationsOf(sources.map(({ uri }) => uri)),
    },
  };
}

const cleaned = (urls: unknown[]): string[] => urls.flatMap((url) => withoutCredentials(url) ?? []);

function destinationsOf(urls: unknown[]): Destination[] {
  return cleaned(urls).flatMap((url) => destinationOf(new URL(url)) ?? []);
}
