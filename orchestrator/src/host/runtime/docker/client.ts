import Docker from "dockerode";
import { UserError } from "../../../base/errors.ts";

export interface EngineAddress {
  /** As in DOCKER_HOST. */
  host: string;
  tls?: { ca?: string; cert?: string; key?: string };
}

export interface Clients {
  /** For calls that answer soon. They time out, so a hung engine cannot hang its caller. */
  docker: Docker;
  /** For links, events and builds, which may be silent for as long as they like. */
  patient: Docker;
}

const OLDEST_MINOR = 41;
const NEWEST_MINOR = 47;
const HANDSHAKE_TIMEOUT_MS = 20_000;
const CALL_TIMEOUT_MS = 90_000;

/** Agrees on an API version, which dockerode does not do by itself. Rejects when the engine does not answer. */
export async function connect(address: EngineAddress): Promise<Clients> {
  const options = optionsFor(address);
  const engine = await new Docker({ ...options, timeout: HANDSHAKE_TIMEOUT_MS }).version();
  if (engine.Components?.some(({ Name }) => Name.startsWith("Podman"))) {
    throw new UserError(
      "engine_unsafe",
      `The engine at ${address.host} is Podman, which ignores the options that keep a sandbox from its host's network and from system paths. Use Docker 20.10 or later.`,
    );
  }
  const version = chooseApiVersion(engine.ApiVersion, engine.MinAPIVersion);
  return {
    docker: new Docker({ ...options, version, timeout: CALL_TIMEOUT_MS }),
    patient: new Docker({ ...options, version, timeout: undefined }),
  };
}

export function chooseApiVersion(newest: string | undefined, oldest = "1.0"): string {
  const minor = (version = ""): number => Number(version.split(".")[1]);
  if (!(minor(newest) >= OLDEST_MINOR)) {
    throw new UserError("engine_too_old", `The Docker engine's API is ${newest}. Upgrade to Docker 20.10 or later.`);
  }
  return `v1.${Math.max(Math.min(minor(newest), NEWEST_MINOR), minor(oldest))}`;
}

/** Names every field, because dockerode fills the missing ones from the environment. */
function optionsFor({ host, tls }: EngineAddress): Docker.DockerOptions {
  const unset = { host: undefined, port: undefined, ca: undefined, cert: undefined, key: undefined };
  if (host.startsWith("unix://")) return { ...unset, protocol: "http", socketPath: host.slice("unix://".length) };
  const address = host.includes("://") ? host : `tcp://${host}`;
  if (address.startsWith("tcp://") && URL.canParse(address)) {
    const { hostname, port } = new URL(address);
    return { ...unset, ...tls, protocol: tls ? "https" : "http", host: hostname, port: port || (tls ? 2376 : 2375) };
  }
  // dockerode's own SSH client checks no host key.
  const remedy = host.startsWith("ssh://")
    ? "Forward its socket instead: `ssh -NL /tmp/docker.sock:/var/run/docker.sock HOST`, then DOCKER_HOST=unix:///tmp/docker.sock."
    : "Set DOCKER_HOST to unix:///path or tcp://host:port.";
  throw new UserError("engine_address", `Deskhand cannot use the Docker address ${host}. ${remedy}`);
}

function statusOf(error: unknown): number | undefined {
  return error instanceof Error && "statusCode" in error ? Number(error.statusCode) : undefined;
}

/** Undefined where the engine answers with one of the statuses, such as 404 (absent) or 304 (already so). */
export async function unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}
