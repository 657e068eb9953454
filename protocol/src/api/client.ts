import type * as z from "zod";
import { API_PREFIX, Failure, type ParamsOf, type ResponseOf, type Route } from "./route.ts";

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly details?: unknown,
  ) {
    super(message);
  }
}

/** An upload. Node gives the wrong size for a file of 4 GB or more as a `Blob`, so there a file is a stream. */
export type Bytes = Blob | { size: number; stream: ReadableStream<Uint8Array> };

/** Path parameters by name, beside `query`, `body` and `bytes` where the route has them. */
export type Input<R extends Route> = ParamsOf<R> & { signal?: AbortSignal } & (R extends { query: z.ZodType }
    ? { query?: z.input<R["query"]> }
    : unknown) &
  (R extends { body: z.ZodType } ? { body: z.input<R["body"]> } : unknown) &
  (R extends { upload: true } ? { bytes: Bytes } : unknown);

export interface Client {
  call<R extends Route>(route: R, input: Input<R>): Promise<ResponseOf<R>>;
  /** For replies that are not JSON. */
  fetch<R extends Route>(route: R, input: Input<R>): Promise<Response>;
}

export function pathOf(target: { path: string }, input: Record<string, unknown> = {}): string {
  const path = target.path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(String(input[name])));
  const pairs = Object.entries(input.query ?? {}).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(pairs.map(([name, value]): [string, string] => [name, String(value)])).toString();
  return `${API_PREFIX}${path}${query ? `?${query}` : ""}`;
}

export async function failureOf(response: Response): Promise<ApiError> {
  return failureFrom(response.status, await response.text().catch(() => ""));
}

export function failureFrom(status: number, body: string): ApiError {
  try {
    const { code, message, details } = Failure.parse(JSON.parse(body)).error;
    return new ApiError(status, code, message, details);
  } catch {
    // Node refuses this before Deskhand sees it.
    if (status === 431) return new ApiError(status, "too_large", "The address and headers are longer than 16 kB.");
    return new ApiError(status, "unexpected", `The server answered ${status}.`);
  }
}

/** A page passes neither option: it calls its own origin, with its cookie. */
export function createClient({ url = "", token }: { url?: string; token?: string } = {}): Client {
  async function send(
    target: Route,
    input: { body?: unknown; bytes?: Bytes; signal?: AbortSignal },
  ): Promise<Response> {
    const { bytes } = input;
    const streamed = bytes instanceof Blob ? undefined : bytes;
    const response = await fetch(url + pathOf(target, input), {
      method: target.method,
      headers: {
        ...(token ? { authorization: `Bearer ${token}` } : {}),
        ...(target.body ? { "content-type": "application/json" } : {}),
        ...(streamed ? { "content-length": String(streamed.size) } : {}),
      },
      body: target.body ? JSON.stringify(input.body) : bytes instanceof Blob ? bytes : streamed?.stream,
      // Otherwise Node keeps a copy of the whole body, in case it is redirected.
      ...(bytes ? { duplex: "half", redirect: "error", window: null } : {}),
      signal: input.signal,
    });
    if (!response.ok) throw await failureOf(response);
    return response;
  }
  return {
    fetch: send,
    call: async <R extends Route>(target: R, input: Input<R>) =>
      (await (await send(target, input)).json()) as ResponseOf<R>,
  };
}
