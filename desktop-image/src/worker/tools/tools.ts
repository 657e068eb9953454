import type { RelayedTool } from "@deskhand/protocol/link";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import { within } from "../../shared/waiting.ts";
import { NOBODY, type Questions } from "../agent/questions.ts";
import type { Browser } from "../browser/browser.ts";
import type { Files } from "../files/files.ts";
import type { Startup } from "../startup/startup.ts";
import { addBrowserTools } from "./browser.ts";
import { addFileTools } from "./files.ts";
import { addRelayedTools } from "./relayed.ts";
import { say } from "./results.ts";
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

export function createTools({ files, browser, questions, turnEnd, startup, relayed }: ToolDependencies): McpServer {
  const server = new McpServer({ name: "desk", version: "1" });

  addBrowserTools(server, browser, files.store, turnEnd);

  const asking = server.registerTool(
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
  if (questions === NOBODY) asking.remove();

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
