import { setTimeout as delay } from "node:timers/promises";
import { type V1Pod, Watch } from "@kubernetes/client-node";
import type { Cluster } from "./client.ts";

/** A watch that has gone silent is replaced after this long. Each new one begins by reporting every pod. */
const WATCH_SECONDS = 300;

export async function followPods(
  { config, namespace }: Cluster,
  labelSelector: string,
  onPod: (pod: V1Pod) => void,
  signal: AbortSignal,
): Promise<void> {
  const ended = new AbortController();
  const request = await new Watch(config).watch(
    `/api/v1/namespaces/${namespace}/pods`,
    { labelSelector },
    (_type, pod: V1Pod) => signal.aborted || onPod(pod),
    () => ended.abort(),
  );
  const over = AbortSignal.any([signal, ended.signal]);
  await delay(WATCH_SECONDS * 1000, null, { signal: over }).finally(() => request.abort());
}
