import { request } from "node:http";
import { text } from "node:stream/consumers";
import { API_PREFIX } from "@deskhand/protocol";
import { asSchema, type JsonSchema } from "../../protocol/src/testing/requests.ts";
import type { TestServer } from "./server.ts";

/** A route or a socket of the running server, as its OpenAPI document has it. */
export interface Door {
  /** Such as `GET /tasks/{task}` or `SOCKET /events`. */
  name: string;
  method: string;
  path: string;
  /** The kind of credential that it takes. */
  access: string;
  params: string[];
  queries: string[];
  /** The least that passes its schemas. */
  sample: { query: Record<string, string>; body?: string };
}

export type Ids = Record<string, string>;
export type Headers = Record<string, string>;

export interface Answer {
  status: number;
  body: string;
}

function sampleOf(given: unknown): unknown {
  const schema: JsonSchema = asSchema(given);
  const [first] = schema.anyOf ?? schema.oneOf ?? [];
  if (first) return sampleOf(first);
  if (schema.enum || "const" in schema) return schema.enum?.[0] ?? schema.const;
  if (schema.type === "object") {
    return Object.fromEntries((schema.required ?? []).map((name) => [name, sampleOf(schema.properties?.[name])]));
  }
  if (schema.type === "array") return Array.from({ length: schema.minItems ?? 0 }, () => sampleOf(schema.items));
  if (schema.type === "string")
    return schema.pattern?.includes("{40}") ? "a".repeat(40) : "x".repeat(schema.minLength || 1);
  return schema.type === "boolean" ? true : Math.max(schema.minimum ?? 1, 1);
}

export async function doorsOf(server: TestServer): Promise<Door[]> {
  const { paths, "x-sockets": sockets } = await server.describeApi();
  const all = [
    ...Object.entries(paths),
    ...Object.entries(sockets).map(([path, socket]) => [path, { socket }] as const),
  ];
  return all.flatMap(([path, methods]) =>
    Object.entries(methods).map(([verb, { parameters = [], requestBody, "x-access": access }]): Door => {
      const method = verb.toUpperCase();
      const queries = parameters.filter((each) => each.in === "query");
      const required = queries.filter((each) => each.required);
      const json = requestBody?.content?.["application/json"];
      return {
        ...{ name: `${method} ${path.slice(API_PREFIX.length)}`, method, path, access },
        params: [...path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name),
        queries: queries.map(({ name }) => name),
        sample: {
          query: Object.fromEntries(required.map(({ name, schema }) => [name, String(sampleOf(schema))])),
          body: json && JSON.stringify(sampleOf(json.schema)),
        },
      };
    }),
  );
}

export const UPGRADE = {
  connection: "upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
};

/** A socket that opens is closed at once. A parameter that `ids` lacks is `x`. */
export function knock(
  server: TestServer,
  { method, path, sample }: Pick<Door, "method" | "path" | "sample">,
  headers: Headers,
  ids: Ids,
  { query, body }: Door["sample"] = sample,
): Promise<Answer> {
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(ids[name] ?? "x"));
  const content = body && { "content-type": "application/json", "content-length": Buffer.byteLength(body) };
  const options = {
    method: method === "SOCKET" ? "GET" : method,
    headers: { ...headers, ...content, ...(method === "SOCKET" && UPGRADE) },
    agent: false,
  };
  return new Promise((resolve, reject) => {
    request(`${server.url}${filled}?${new URLSearchParams(query)}`, options)
      .on("response", (answer) =>
        text(answer).then((body) => resolve({ status: answer.statusCode ?? 0, body }), reject),
      )
      .on("upgrade", (_, socket) => resolve(socket.destroy() && { status: 101, body: "" }))
      .on("error", reject)
      .end(body);
  });
}
