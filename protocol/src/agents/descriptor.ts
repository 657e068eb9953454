import type { ModelLimits } from "../api/model-limits.ts";
import type { ModelFormat } from "../api/providers.ts";

/** All that differs from one ACP agent to the next. It is plain data, so the server, the pages and `desk` share it. */
export interface AgentDescriptor {
  name: string;
  label: string;
  /** Its `agent.runtime` in a project's YAML. */
  runtime: string;
  /** The wire formats that it speaks. The scripted model is asked in the first. */
  formats: readonly [ModelFormat, ...ModelFormat[]];
  /** It may take a prompt out of its conversation again when the first request for it fails. */
  forgetsUnanswered?: boolean;
  /** npm packages at exact versions, the agent's own first. With none, there is nothing to install. */
  packages: Record<string, string>;
  /** The least window, in tokens, that holds its first request and leaves room to work. */
  smallestWindow: number;
  /** Where it keeps conversations, relative to home, if it cannot be pointed at `stateFolder`. */
  stateFolders?: string[];
  /** A cancelled turn leaves its commands running, so `desk` has to end them. */
  leavesCommands?: boolean;
  /** For an agent that ends a failed turn with the error as a reply: whether a piece of text may be such an error. */
  looksLikeFailure?(piece: { text: string; messageId: string | undefined }): boolean;
  /** Its words for a request that it lost before acting on it, which can safely be made again. */
  lostRequest?: string;
  /** No way is known to add to its system instructions, so the standing rules go in its first prompt. */
  needsRulesInPrompt?: boolean;
  /**
   * The files and folders of a repository that its program may read only as it starts. With this list, a spare starts
   * it ahead of its task, so it must read the `rules` no sooner than when a session is opened.
   */
  readsAtStart?: string[];
  launch(setting: AgentSetting): Launch;
}

export interface AgentSetting {
  home: string;
  directory: string;
  /** The folders in home that hold this task's repositories, plan and files. */
  workFolders: string[];
  /** The `node_modules` that holds its packages. */
  modules: string;
  /** Checkpointed, so a conversation kept here outlives the sandbox. */
  stateFolder: string;
  /** Bash, made safe for commands that leave a server running. */
  shell: string;
  /** The repository's AGENTS.md, or else its CLAUDE.md. */
  guidance: string | undefined;
  model: { name: string; format: ModelFormat; baseUrl: string; key: string; limits: ModelLimits };
  /** The standing rules, for its system instructions, which compaction keeps. */
  rules: string;
  /** The MCP server `desk`, over HTTP. */
  toolsUrl: string;
  /** It may use tools that the provider runs, such as a web search. Otherwise the gateway refuses any offer of one. */
  hostedTools: boolean;
  /** It must ask before each command. Whatever else it asks for is allowed at once. */
  asks: boolean;
  /** When it `asks`: where a hook may post `{tool_input: {command}}`, to get 204 if a person allows the command. */
  gateUrl: string | undefined;
  /** The project's own ACP command. */
  command: string;
  /** In a spare: a stand-in for a model, inside the sandbox, for the prompts of `rehearsal`. */
  standInUrl?: string;
}

export interface Launch {
  command: string[];
  env: Record<string, string>;
  /** Written before it starts, by absolute path. One that starts with `#!` can be run. */
  files?: Record<string, string>;
  /** Its own settings name `toolsUrl`, to give it a time limit, so the session is opened with no MCP server. */
  hasTools?: boolean;
  /** Sent as `authenticate`, before a session is opened. */
  authenticate?: { methodId: string; _meta?: Record<string, unknown> };
  /** The `_meta` of the request that opens a session. */
  sessionMeta?: Record<string, unknown>;
  /** The session's mode, which is set once it is open. */
  mode?: string;
  /** Prompts that go to `standInUrl`, and have it load what it would otherwise load at its first real one. */
  rehearsal?: string[];
}

/** The sandbox's Node, whatever a project puts on its PATH. */
export const NODE = "/usr/local/bin/node";
/** `ask_person` may wait for hours. This is about as long as a timer can run. */
export const TOOL_PATIENCE_MS = 2_000_000_000;

/** For an agent that runs the `bash` on its PATH: makes that one ours. Its commands get the usual PATH. */
export function shellOnPath(folder: string, shell: string): { prefix: string[]; files: Record<string, string> } {
  return {
    prefix: ["/bin/sh", "-c", 'PATH="$0:$PATH" exec "$@"', folder],
    files: { [`${folder}/bash`]: `#!/bin/sh\nPATH=\${PATH#*:} exec ${shell} "$@"\n` },
  };
}

/** Gemini CLI and Qwen Code take a word that starts with `@` in their instructions for a file to include. */
export function withoutIncludes(text: string): string {
  return text.replace(/(?<=^|\s)@/g, "\\@");
}
