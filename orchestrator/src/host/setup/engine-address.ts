import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import type { ProxySettings } from "../../base/egress/proxy.ts";
import { UserError } from "../../base/errors.ts";
import { readIfPresent, readJson } from "../programs/files.ts";
import type { EngineAddress } from "../runtime/docker/client.ts";

export const SYSTEM_ENGINE = "unix:///var/run/docker.sock";

const Proxies = z.object({ httpProxy: z.string(), httpsProxy: z.string(), noProxy: z.string() }).partial();
const ClientConfig = z.object({ currentContext: z.string(), proxies: z.record(z.string(), Proxies) }).partial();
const Context = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

export interface ChosenEngine extends EngineAddress {
  /** What chose it, as it reads in a sentence. */
  chosenBy: string;
}

/** The engine that the user has pointed the `docker` command at, by that command's own rules. */
export function chosenEngine(dockerHost: string | undefined, env: NodeJS.ProcessEnv): ChosenEngine | undefined {
  const folder = configFolder(env);
  if (dockerHost) {
    const tls = env.DOCKER_TLS_VERIFY ? readCertificates(env.DOCKER_CERT_PATH || folder) : undefined;
    return { host: dockerHost, tls, chosenBy: "DOCKER_HOST" };
  }
  const name = env.DOCKER_CONTEXT || readConfig(env)?.currentContext;
  if (!name || name === "default") return undefined;

  const id = createHash("sha256").update(name).digest("hex");
  const context = readJson(join(folder, "contexts", "meta", id, "meta.json"), Context);
  if (!context) {
    throw new UserError("engine_address", `There is no Docker context "${name}". Run \`docker context use default\`.`);
  }
  const tls = readCertificates(join(folder, "contexts", "tls", id, "docker"));
  return { host: context.Endpoints.docker.Host, tls: tls.ca ? tls : undefined, chosenBy: `the context "${name}"` };
}

/** The proxies that the `docker` command gives to builds on this engine. */
export function dockerProxy(host: string, env: NodeJS.ProcessEnv): ProxySettings | undefined {
  const proxies = readConfig(env)?.proxies;
  const chosen = proxies?.[host] ?? proxies?.default;
  return chosen && { http: chosen.httpProxy, https: chosen.httpsProxy, none: chosen.noProxy };
}

const configFolder = (env: NodeJS.ProcessEnv): string => env.DOCKER_CONFIG || join(homedir(), ".docker");

/** Like the `docker` command, this carries on without a file that it cannot read. */
const readConfig = (env: NodeJS.ProcessEnv) => readJson(join(configFolder(env), "config.json"), ClientConfig);

function readCertificates(folder: string): NonNullable<EngineAddress["tls"]> {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => readIfPresent(join(folder, `${name}.pem`)));
  return { ca, cert, key };
}
