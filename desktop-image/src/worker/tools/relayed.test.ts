import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { RelayedTool } from "@deskhand/protocol/link";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { addRelayedTools } from "./relayed.ts";

async function offer(tools: RelayedTool[]): Promise<Client> {
  const relay = createServer(async (request, response) => {
    const body = await text(request);
    if (body.includes("forbidden")) response.writeHead(403).end("Withheld.\n");
    else response.end(JSON.stringify({ content: [{ type: "text", text: body }] }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void relay.close());
  await once(relay, "listening");

  const server = new McpServer({ name: "desk", version: "1" });
  server.registerTool("browser_open", {}, () => ({ content: [] }));
  addRelayedTools(server, tools, `http://127.0.0.1:${(relay.address() as AddressInfo).port}`);
  const client = new Client({ name: "agent", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  return client;
}

test("a relayed tool keeps its own schema and input, never hides one of desk's, and passes on a refusal", async () => {
  const inputSchema = {
    type: "object",
    properties: { id: { $ref: "#/$defs/id" }, tags: { type: "array", items: { enum: ["a", "b"] } } },
    required: ["id"],
    additionalProperties: false,
    $defs: { id: { type: "integer" } },
  };
  const tool = { name: "browser_open", integration: "browser", tool: "open", description: "", inputSchema };
  const client = await offer([tool]);

  expect((await client.listTools()).tools).toMatchObject([
    { name: "browser_open" },
    { name: "_browser_open", inputSchema },
  ]);
  const call = (input: Record<string, unknown>) => client.callTool({ name: "_browser_open", arguments: input });
  const sent = JSON.stringify({ integration: "browser", tool: "open", input: { id: 1, tags: ["a"] } });
  expect(await call({ id: 1, tags: ["a"] })).toMatchObject({ content: [{ text: sent }] });
  expect(await call({ forbidden: true })).toMatchObject({ isError: true, content: [{ text: "Withheld." }] });
});

const trackerTool = (tool: string, inputSchema: RelayedTool["inputSchema"]): RelayedTool => ({
  name: `tracker_${tool}`,
  integration: "tracker",
  tool,
  description: "Finds an issue.",
  inputSchema,
});

test("a choice at the top of a schema becomes one object, and the description keeps the rule", async () => {
  const oneOf = [
    { properties: { by: { const: "id" }, id: { type: "integer" } }, required: ["by", "id"] },
    { $ref: "#/$defs/byTitle" },
  ];
  const client = await offer([
    trackerTool("find", {
      type: "object",
      allOf: [{ properties: { team: { type: "string" } }, required: ["team"] }],
      oneOf,
      $defs: { byTitle: { properties: { by: { const: "title" }, title: { type: "string" } }, required: ["by"] } },
    }),
    trackerTool("loop", { type: "object", anyOf: [{ $ref: "#/$defs/a" }], $defs: { a: { $ref: "#/$defs/a" } } }),
  ]);
  const [, find, loop] = (await client.listTools()).tools;
  expect(find?.inputSchema.required).toEqual(["team", "by"]);
  expect(find?.inputSchema.properties).toEqual({
    team: { type: "string" },
    by: { anyOf: [{ const: "id" }, { const: "title" }] },
    id: { type: "integer" },
    title: { type: "string" },
  });
  expect(find?.description).toContain(JSON.stringify(oneOf));
  expect(Object.keys({ ...find?.inputSchema, ...loop?.inputSchema }).filter((key) => key.endsWith("Of"))).toEqual([]);
});

test("tools past the most that a service takes can still be found and called", async () => {
  const schema = { type: "object", required: ["id"] };
  const client = await offer(Array.from({ length: 200 }, (_, index) => trackerTool(`t${index}`, schema)));
  const call = async (name: string, input: Record<string, unknown>) =>
    CallToolResultSchema.parse(await client.callTool({ name, arguments: input }))
      .content.map((part) => (part.type === "text" ? part.text : ""))
      .join("");

  const direct = (await client.listTools()).tools.map(({ name }) => name);
  expect(direct.length).toBeLessThan(80);
  const others = (await call("describe-tool", {})).split("\n");
  expect(new Set([...direct, ...others].filter((name) => name.startsWith("tracker_"))).size).toBe(200);
  expect(await call("describe-tool", { name: "tracker_t199" })).toBe(`Finds an issue.\n\n${JSON.stringify(schema)}`);
  expect(JSON.parse(await call("call-tool", { name: "tracker_t199", input: '{"id": 7}' }))).toEqual({
    integration: "tracker",
    tool: "t199",
    input: { id: 7 },
  });
  expect(await call("call-tool", { name: "nothing", input: "{}" })).toContain('no tool called "nothing"');
});
