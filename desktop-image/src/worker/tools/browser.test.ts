import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { expect, test, vi } from "vitest";
import { createFileStore } from "../files/store.ts";
import { addBrowserTools } from "./browser.ts";

test("the browser's tools are listed in few words, keep their first arguments, and start nothing", async () => {
  const browser = { actions: vi.fn(), open: vi.fn() };
  const server = new McpServer({ name: "desk", version: "1" });
  addBrowserTools(server, browser, createFileStore(""), () => AbortSignal.abort());
  const client = new Client({ name: "agent", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const { tools } = await client.listTools();

  expect(JSON.stringify(tools).length).toBeLessThan(5000);
  expect(Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema.required ?? []]))).toMatchObject({
    browser_open: ["url"],
    browser_click: ["selector"],
    browser_type: ["selector", "text"],
    browser_read: [],
    browser_screenshot: [],
  });
  expect(browser.actions).not.toHaveBeenCalled();
});
