import { ApiError, type Client, createClient, describeFaults, Fault, pathOf, type Socket } from "@deskhand/protocol";

export const api: Client = createClient();

export function socketUrl(socket: Socket, input?: Record<string, unknown>): string {
  return `${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${pathOf(socket, input)}`;
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** `settings.variables[2].name` is "Variables, item 3, name". */
function labelOf(field: string): string {
  const words = field
    .replace(/^settings\./, "")
    .replace(/\[(\d+)\]/g, (_, index: string) => `.item ${Number(index) + 1}`)
    .replaceAll(".", ", ")
    .replace(/\B[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/\b(cpu|mb|url|wip)(?=s?\b)/g, (short) => short.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function messageOf(error: unknown): string {
  const faults = error instanceof ApiError ? Fault.array().min(1).safeParse(error.details).data : undefined;
  if (faults) return describeFaults(faults, labelOf);
  // Each browser words a failed `fetch` in its own way.
  if (error instanceof TypeError && /fetch|network|load failed/i.test(error.message)) {
    return "The server is not answering. Check that Deskhand is running, and try again.";
  }
  return error instanceof Error ? error.message : String(error);
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Whether an address leads to the server only from the machine that it runs on. */
export const isLocal = (url: string): boolean => ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname);
