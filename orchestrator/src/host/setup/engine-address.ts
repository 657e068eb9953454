import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { readIfPresent, readJson } from "../programs/processes.ts";
import type { EngineAddress } from "../runtime/docker/client.ts";

export const SYSTEM_ENGINE = "unix:///var/run/docker.sock";

const ClientConfig = z.object({ currentContext: z.string().optional() });
const Context = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

export interface ChosenEngine extends EngineAddress {
  /** What chose it, as it reads in a sentence. */
  chosenBy: string;
}

/** The engine that the user has pointed the `docker` command at, by that command's own rules. */
export function chosenEngine(dockerHost: string | undefined, env: NodeJS.ProcessEnv): ChosenEngine | undefined {
  const folder = env.DOCKER_CONFIG || join(homedir(), ".docker");
  if (dockerHost) {
    const tls = env.DOCKER_TLS_VERIFY ? readCertificates(env.DOCKER_CERT_PATH || folder) : undefined;
    return { host: dockerHost, tls, chosenBy: "DOCKER_HOST" };
  }
  // Like the `docker` command, this carries on without a file that it cannot read.
  const name = env.DOCKER_CONTEXT || readJson(join(folder, "config.json"), ClientConfig)?.currentContext;
  if (!name || name === "default") return undefined;

  const id = createHash("sha256").update(name).digest("hex");
  const context = readJson(join(folder, "contexts", "meta", id, "meta.json"), Context);
  if (!context) {
    throw new UserError("engine_address", `There is no Docker context "${name}". Run \`docker context use default\`.`);
  }
  const tls = readCertificates(join(folder, "contexts", "tls", id, "docker"));
  return { host: context.Endpoints.docker.Host, tls: tls.ca ? tls : undefined, chosenBy: `the context "${name}"` };
}

function readCertificates(folder: string): NonNullable<EngineAddress["tls"]> {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) => readIfPresent(join(folder, `${name}.pem`)));
  return { ca, cert, key };
}
