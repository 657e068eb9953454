import type { RelayedTool } from "@deskhand/protocol/link";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { ignore } from "../../shared/failures.ts";
import { within } from "../../shared/waiting.ts";
import type { Questions } from "../agent/questions.ts";
import type { Files } from "../files/files.ts";
import type { Scripts } from "../skills/scripts.ts";
import type { Startup } from "../startup/startup.ts";
import type { Browser } from "./browser.ts";
import { addFileTools } from "./files.ts";
import { addRelayedTools } from "./relayed.ts";
import { addSkillTools } from "./skills.ts";

export interface ToolDependencies {
  files: Files;
  browser: Browser;
  relayed?: RelayedTool[];
  questions: Questions;
  scripts: Scripts;
  startup: Startup;
}

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;
export type Say = typeof say;
export type Patiently = typeof patiently;

const PROGRESS_EVERY_MS = 10_000;
const Selector = z.string().min(1).describe("A CSS selector, or text=WORDS for the element that shows those words");

export function createTools({
  files,
  browser,
  questions,
  scripts,
  startup,
  relayed = [],
}: ToolDependencies): McpServer {
  const server = new McpServer({ name: "desk", version: "1" });

  server.registerTool(
    "browser_open",
    {
      description:
        "Open a page in the desktop's Firefox, which the person can see. Servers on localhost and local files work.",
      inputSchema: { url: z.string().min(1) },
    },
    ({ url }, request) => say(browser.open(url), request),
  );

  server.registerTool(
    "browser_click",
    { description: "Click an element of the page in Firefox.", inputSchema: { selector: Selector } },
    ({ selector }, request) => say(browser.click(selector), request),
  );

  server.registerTool(
    "browser_type",
    {
      description: "Type into a field of the page in Firefox, replacing what it holds.",
      inputSchema: {
        selector: Selector,
        text: z.string(),
        submit: z.boolean().optional().describe("Then press Enter"),
      },
    },
    ({ selector, text, submit }, request) => say(browser.type(selector, text, submit ?? false), request),
  );

  server.registerTool(
    "browser_read",
    {
      description:
        "Read the text of the page in Firefox, or of one element, with a selector for each link, button and field.",
      inputSchema: { selector: Selector.optional() },
    },
    ({ selector }, request) => say(browser.read(selector), request),
  );

  server.registerTool(
    "browser_screenshot",
    { description: "See the page in Firefox as a picture." },
    async (request) => ({
      content: [
        { type: "text", text: "A screenshot of the page." },
        { type: "image", mimeType: "image/png", data: await patiently(browser.screenshot(), request) },
      ],
    }),
  );

  server.registerTool(
    "ask_person",
    {
      description:
        "Ask the person a question and wait for the answer, which may take hours. Use it when only they can decide.",
      inputSchema: {
        question: z.string().min(1),
        options: z.array(z.string()).optional().describe("Likely answers, shown as buttons"),
      },
    },
    ({ question, options }, request) => {
      const answer = questions.ask(question, options ?? [], request.signal);
      return say(
        answer.then((text) => text ?? "The question was withdrawn before it was answered."),
        request,
      );
    },
  );

  server.registerTool(
    "startup_status",
    {
      description: "Learn whether the project's startup script is running, finished or failed, and where its log is.",
      inputSchema: {
        wait_seconds: z.number().min(0).max(3600).optional().describe("First wait up to this long for it to end"),
      },
    },
    ({ wait_seconds = 0 }, request) =>
      say(within(startup.ended(), { ms: wait_seconds * 1000, signal: request.signal }).then(startup.describe), request),
  );

  addSkillTools(server, scripts, say);
  addFileTools(server, files, say);
  addRelayedTools(server, relayed, patiently);
  return server;
}

async function say(work: Promise<string>, request: Request): Promise<CallToolResult> {
  return { content: [{ type: "text", text: await patiently(work, request) }] };
}

/** An agent gives up on a silent call after a minute or so, and each report of progress starts that time again. */
async function patiently<Value>(work: Promise<Value>, { _meta, sendNotification }: Request): Promise<Value> {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++progress } }).catch(
      ignore,
    );
  }, PROGRESS_EVERY_MS);
  return work.finally(() => clearInterval(timer));
}
