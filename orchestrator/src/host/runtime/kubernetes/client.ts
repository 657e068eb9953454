import { Agent } from "node:https";
import {
  ApiException,
  AuthorizationV1Api,
  CoreV1Api,
  createConfiguration,
  KubeConfig,
  NetworkingV1Api,
  type RequestContext,
  ServerConfiguration,
} from "@kubernetes/client-node";
import * as z from "zod";
import { messageOf, UserError } from "../../../base/errors.ts";

/** One namespace of one cluster. */
export interface Cluster {
  server: string;
  namespace: string;
  config: KubeConfig;
  core: CoreV1Api;
  networking: NetworkingV1Api;
  authorization: AuthorizationV1Api;
}

const CALL_TIMEOUT_MS = 30_000;
const Status = z.object({ message: z.string() });

/** Makes no request. With no kubeconfig it takes the pod's service account, and never someone's `~/.kube/config`. */
export function connect({ kubeconfig, namespace }: { kubeconfig?: string | undefined; namespace: string }): Cluster {
  const config = load(kubeconfig);
  const server = config.getCurrentCluster()?.server;
  if (!server) throw new UserError("bad_kubeconfig", `${kubeconfig} has no current context. Choose one with kubectl.`);
  const reuseConnection = keepAlive();
  const configuration = createConfiguration({
    baseServer: new ServerConfiguration(server, {}),
    authMethods: { default: config },
    promiseMiddleware: [
      {
        async pre(request) {
          request.setSignal(AbortSignal.timeout(CALL_TIMEOUT_MS));
          reuseConnection(request);
          return request;
        },
        async post(response) {
          // The client throws on a reply with no type, such as the log of a container that has printed nothing yet.
          response.headers["content-type"] ??= "text/plain";
          return response;
        },
      },
    ],
  });
  return {
    server,
    namespace,
    config,
    core: new CoreV1Api(configuration),
    networking: new NetworkingV1Api(configuration),
    authorization: new AuthorizationV1Api(configuration),
  };
}

function load(kubeconfig: string | undefined): KubeConfig {
  const config = new KubeConfig();
  if (kubeconfig === undefined) {
    config.loadFromCluster();
    if (process.env.KUBERNETES_SERVICE_HOST) return config;
    throw new UserError(
      "no_cluster",
      "Deskhand is not running in a pod. Set DESKHAND_KUBECONFIG to a kubeconfig file.",
    );
  }
  try {
    config.loadFromFile(kubeconfig);
    return config;
  } catch (error) {
    // A parser's message goes on to quote the file, which holds credentials.
    const [cause] = messageOf(error).split("\n");
    throw new UserError("bad_kubeconfig", `${kubeconfig} cannot be read (${cause}). Correct DESKHAND_KUBECONFIG.`);
  }
}

/** The client makes a new agent, and so a TLS handshake, for every call. This keeps one while its certificates last. */
function keepAlive(): (request: RequestContext) => void {
  let kept: { certificates: string; agent: Agent } | undefined;
  return (request) => {
    const fresh = request.getAgent();
    // An agent for a proxy is left as it is.
    if (!(fresh instanceof Agent) || fresh.constructor !== Agent) return;
    const certificates = `${fresh.options.ca}${fresh.options.cert}`;
    if (kept?.certificates !== certificates) {
      kept = { certificates, agent: new Agent({ ...fresh.options, keepAlive: true, timeout: CALL_TIMEOUT_MS }) };
    }
    request.setAgent(kept.agent);
  };
}

/** Undefined where the cluster answers with one of the statuses. Any other refusal is thrown in its own words. */
export async function unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ApiException && statuses.includes(error.code)) return undefined;
    throw plain(error);
  }
}

export function answer<T>(call: Promise<T>): Promise<T> {
  return call.catch((error) => Promise.reject(plain(error)));
}

/** The client's own message is several lines of headers and JSON. */
function plain(error: unknown): unknown {
  return error instanceof ApiException ? refusal(error.code, error.body) : error;
}

export function refusal(status: number | undefined, body: unknown): Error {
  try {
    return new Error(`Kubernetes says: ${Status.parse(typeof body === "string" ? JSON.parse(body) : body).message}`);
  } catch {
    return new Error(`Kubernetes answered with status ${status}`);
  }
}
