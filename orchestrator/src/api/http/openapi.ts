import { type Access, API_PREFIX, Failure, type Permission, type Route, type Socket } from "@deskhand/protocol";
import * as z from "zod";

const json = (schema: z.ZodType, io: "input" | "output") => ({
  "application/json": { schema: z.toJSONSchema(schema, { io, unrepresentable: "any" }) },
});

/** The kinds of credential that may have a permission. Every other is `owner`: a browser, or a token with full access. */
const CREDENTIALS: Partial<Record<Permission, string>> = { credentials: "root", metrics: "metrics", watch: "viewer" };

const ruleOf = (access: Access) =>
  access === "public"
    ? { "x-access": access }
    : {
        "x-access": CREDENTIALS[access.permission] ?? "owner",
        "x-permission": access.permission,
        "x-about": access.about,
      };

function operationOf({ path, summary, access, query, body, upload, response }: Route): object {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const { properties = {}, required = [] } = query ? z.toJSONSchema(query, { io: "input" }) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  return {
    summary,
    ...ruleOf(access),
    security: access === "public" ? [] : [{ token: [] }],
    parameters: [...inPath, ...inQuery],
    requestBody: upload
      ? { required: true, content: { "application/octet-stream": {} } }
      : body && { required: !body.safeParse({}).success, content: json(body, "input") },
    responses: {
      200: {
        description: "Done",
        content: typeof response === "string" ? { [response]: {} } : json(response, "output"),
      },
      default: { $ref: "#/components/responses/Failure" },
    },
  };
}

export function describeApi(routes: Route[], sockets: Socket[], version: string): object {
  const paths: Record<string, Record<string, object>> = {};
  const templateOf = ({ path }: { path: string }) => API_PREFIX + path.replace(/:(\w+)/g, "{$1}");
  for (const route of routes) {
    const path = templateOf(route);
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Deskhand", version },
    paths,
    "x-sockets": Object.fromEntries(sockets.map((socket) => [templateOf(socket), ruleOf(socket.access)])),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Failure: { description: "The cause, and what to do", content: json(Failure, "output") } },
    },
  };
}
