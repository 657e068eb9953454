import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, readdir, writeFile } from "node:fs/promises";
import { type AddressInfo, connect as connectSocket, createServer, type NetConnectOpts } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { assets } from "../../../../base/assets.ts";
import { messageOf } from "../../../../base/errors.ts";
import type { Settings } from "../../../../base/settings/settings.ts";
import { isRoot, run, SYSTEM_PATH } from "../../../programs/command.ts";
import { logTail } from "../../../programs/daemon.ts";
import { prepare } from "../../../setup/prepare.ts";
import { connect } from "../../docker/client.ts";
import { configFiles, kubeconfig, type Layout } from "./config.ts";
import { loadImage } from "./images.ts";
import { ensureClusterPrograms } from "./programs.ts";
import { makeVolume, STORAGE_CLASS } from "./volumes.ts";

const KUSTOMIZE_BASE = join(import.meta.dirname, "../../../../../../deploy/kubernetes");
export const IMAGES = { desktop: "deskhand.test/desktop:test", standIn: "deskhand.test/stand-in:test" };
const VOLUMES = 40;
const START_TIMEOUT_MS = 240_000;

export interface TestCluster {
  layout: Layout;
  /** Applies deploy/kubernetes. `env` is of use only after that. */
  applyBase(): Promise<void>;
  /** The settings of a server outside the cluster that has the rights of deploy/kubernetes, and no others. */
  env: Record<string, string>;
  /** What a shell needs for `kubectl` to be the cluster's administrator. */
  adminEnv: Record<string, string>;
  create(...objects: object[]): Promise<void>;
  /** Lets the server's pod reach a Postgres on this machine's loopback, at the node's address. */
  offerPostgres(port: number): Promise<void>;
  /** As the cluster's administrator, in the sandboxes' namespace. */
  kubectl(...args: string[]): Promise<string>;
  order(order: "silence-node" | "revive-node" | "open-network" | "close-network"): Promise<void>;
  /** The end of each program's log. */
  logs(): Promise<string>;
  close(): Promise<void>;
}

/** A real single-node cluster in namespaces of its own. It needs root. */
export async function startCluster(settings: Settings): Promise<TestCluster> {
  if (!isRoot()) throw new Error("The test cluster needs root.");
  const programs = await ensureClusterPrograms(settings.cache);
  const folder = await mkdtemp(join(tmpdir(), "deskhand-cluster-"));
  const layout = { folder, images: join(settings.cache, "cluster-images"), cgroup: basename(folder) };
  const write = (name: string, text: string) => writeFile(join(folder, name), text).then(() => join(folder, name));
  const adminToken = randomUUID();
  for (const [name, text] of Object.entries(configFiles(layout, adminToken))) await write(name, text);

  // In a session of its own, so that after a Ctrl-C it is still there to clean up.
  const child = spawn("bash", [join(import.meta.dirname, "host.sh"), folder, layout.images, layout.cgroup], {
    detached: true,
    env: { PATH: [programs, dirname(process.execPath), SYSTEM_PATH].join(":") },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function order(line?: string): Promise<void> {
    if (line) child.stdin.write(`${line}\n`);
    if ((await replies.next()).done) throw new Error("The cluster has ended");
  }
  const relay = relayTo({ path: join(folder, "api.sock") });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const { port } = relay.address() as AddressInfo;
  const admin = await write("admin.yaml", kubeconfig(folder, port, adminToken));
  const asAdmin = (...args: string[]) =>
    run([join(programs, "kubectl"), "--kubeconfig", admin, ...args], { env: { HOME: folder } });

  const cluster: TestCluster = {
    layout,
    async applyBase() {
      await asAdmin("apply", "--kustomize", KUSTOMIZE_BASE);
      const token = await asAdmin("--namespace", "deskhand", "create", "token", "deskhand", "--duration", "4h");
      await write("deskhand.yaml", kubeconfig(folder, port, token.trim()));
    },
    adminEnv: { KUBECONFIG: admin, HOME: folder, PATH: `${programs}:${SYSTEM_PATH}` },
    async create(...items) {
      const file = await write("objects.json", JSON.stringify({ apiVersion: "v1", kind: "List", items }));
      await asAdmin("create", "--validate=false", "--filename", file);
    },
    async offerPostgres(port) {
      const database = relayTo({ host: "127.0.0.1", port, noDelay: true }).listen(join(folder, "database.sock"));
      await once(database.unref(), "listening");
    },
    env: {
      DESKHAND_RUNTIME: "kubernetes",
      DESKHAND_KUBECONFIG: join(folder, "deskhand.yaml"),
      DESKHAND_KUBE_IMAGE: IMAGES.desktop,
      DESKHAND_KUBE_STORAGE_CLASS: STORAGE_CLASS,
    },
    kubectl: (...args) => asAdmin("--namespace", "deskhand-sandboxes", ...args),
    order,
    async logs() {
      const names = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith(".log"));
      return names.map((name) => `--- ${name}\n${logTail(join(folder, name))}`).join("\n");
    },
    async close() {
      relay.close();
      child.stdin.end();
      await exited;
    },
  };
  try {
    await order();
    await retry(() => asAdmin("get", "--raw", "/readyz"));
    await order("join");
    const volumes = Array.from({ length: VOLUMES }, (_, index) => makeVolume(folder, `folder-${index}`, STORAGE_CLASS));
    await cluster.create(...(await Promise.all(volumes)));
    for (const [name, desk] of [
      [IMAGES.desktop, assets.desk],
      [IMAGES.standIn, join(import.meta.dirname, "../stand-in")],
    ] as const) {
      const sources = { recipe: assets.recipe, desk };
      const { engine, image, release } = await prepare({ ...settings, sources, report: () => {} });
      await loadImage(layout, (await connect(engine)).patient, image, name).finally(release);
    }
    await retry(() => asAdmin("wait", "node/node", "--for", "condition=Ready"));
    return cluster;
  } catch (error) {
    const logs = await cluster.logs();
    await cluster.close();
    throw new Error(`The cluster did not start: ${messageOf(error)}\n${logs}`);
  }
}

const relayTo = (target: NetConnectOpts) =>
  createServer({ noDelay: true }, (client) => pipeline(client, connectSocket(target), client, () => {}));

async function retry(attempt: () => Promise<unknown>): Promise<unknown> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await delay(1000);
    }
  }
}
