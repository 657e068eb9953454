import type { RelayedTool } from "@deskhand/protocol/link";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import { within } from "../../shared/waiting.ts";
import type { Questions } from "../agent/questions.ts";
import type { Files } from "../files/files.ts";
import type { Startup } from "../startup/startup.ts";
import type { Browser } from "./browser.ts";
import { addFileTools } from "./files.ts";
import { addRelayedTools } from "./relayed.ts";
import { patiently, say } from "./results.ts";
import { addSkillTools } from "./skills.ts";

export interface ToolDependencies {
  files: Files;
  browser: Browser;
  relayed: RelayedTool[];
  questions: Questions;
  /** An agent that is interrupted leaves its tool call open, so the end of a turn has to stop its scripts. */
  turnEnd(): AbortSignal;
  startup: Startup;
}

const Selector = z.string().min(1).describe("A CSS selector, or text=WORDS for the element that shows those words");

export function createTools({ files, browser, questions, turnEnd, startup, relayed }: ToolDependencies): McpServer {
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

  addSkillTools(server, turnEnd);
  addFileTools(server, files);
  addRelayedTools(server, relayed);
  return server;
}
