import { may, route } from "./route.ts";

export const mcpApi = {
  send: route({
    method: "POST",
    path: "/mcp",
    summary: "The MCP server, over Streamable HTTP. Each tool calls other routes with this request's token",
    access: may("read", "self"),
    response: "application/json",
  }),
  listen: route({
    method: "GET",
    path: "/mcp",
    summary: "Answers 405, which tells an MCP client that the server opens no stream of its own",
    access: may("read", "self"),
    response: "application/json",
  }),
};
