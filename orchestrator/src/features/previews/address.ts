import { Port } from "@deskhand/protocol";

/** One port of one task's sandbox. */
export interface Target {
  taskId: string;
  port: number;
}

/** The one path on a preview's host that is Deskhand's, and not the app's. */
export const ENTRANCE = "/.deskhand/enter";

/** The preview that a `Host` header names. Its port is not checked, so any forwarded one works. */
export function targetOf(host: string | undefined, domain: string): Target | undefined {
  const [, digits, taskId, rest] = /^([1-9]\d*)-([a-z0-9]+)\.([^:]+)(?::\d+)?$/.exec(host?.toLowerCase() ?? "") ?? [];
  const port = rest === domain ? Port.safeParse(Number(digits)).data : undefined;
  return taskId && port ? { taskId, port } : undefined;
}

/** `base` is the address by which the person knows the server. Under `localhost` there is no proxy, and so no TLS. */
export function originOf({ taskId, port }: Target, domain: string, base: URL): string {
  const protocol = domain === "localhost" ? "http:" : base.protocol;
  return `${protocol}//${port}-${taskId}.${domain}${base.port && `:${base.port}`}`;
}
