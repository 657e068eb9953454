import * as z from "zod";
import { Author } from "../api/installation.ts";
import { ModelLimits } from "../api/model-limits.ts";
import { ListeningPort, previewBounds } from "../api/previews.ts";
import { ProjectFile, ProjectSettings, Variable } from "../api/projects.ts";
import { ModelFormat } from "../api/providers.ts";
import { Unsaved } from "../api/unsaved.ts";
import { EnvironmentRef } from "./environments.ts";
import { fileCalls, Input } from "./files.ts";
import { RelayedTool } from "./integrations.ts";

export const AssignedAgent = z.object({
  name: z.string(),
  model: z.string(),
  format: ModelFormat,
  limits: ModelLimits,
  hostedTools: z.boolean().optional(),
  command: z.string().optional(),
  asks: z.boolean().optional(),
});
export type AssignedAgent = z.infer<typeof AssignedAgent>;

/** What every sandbox of a project is told, whether or not it has a task. */
export const Groundwork = z.object({
  resolution: ProjectSettings.shape.resolution,
  author: Author,
  /** Each is served at `<git service>/<name>.git`. */
  repositories: z.array(
    z.object({
      name: z.string(),
      url: z.string(),
      baseBranch: z.string(),
      primary: z.boolean(),
      /** A new checkout stands on this, and on no branch. */
      commit: z.string().optional(),
    }),
  ),
  variables: z.array(Variable),
  files: z.array(ProjectFile),
  /** What a fresh volume starts from. */
  environment: EnvironmentRef.nullable().optional(),
  /** Where the server's own package tools point. */
  registries: z.object({
    npm: z.string().nullable(),
    /** From a scope, such as `@acme`, to its registry. */
    npmScopes: z.record(z.string(), z.string()).optional(),
    /** The environment variables that point pip at the server's indexes, if it has chosen any. */
    pip: z.record(z.string(), z.string()).optional(),
    /** The same for the other languages' tools. */
    variables: z.record(z.string(), z.string()).optional(),
    /** The settings of tools that have no such variable, by their paths from the home folder. */
    homeFiles: z.record(z.string(), z.string()).optional(),
    apt: z.string().nullable(),
    aptSecurity: z.string().nullable(),
    /** PEM certificates of the authorities that the server trusts beside the usual ones, such as a company's own. */
    certificates: z.string().optional(),
  }),
});
export type Groundwork = z.infer<typeof Groundwork>;

export const Assignment = Groundwork.extend({
  taskId: z.string(),
  attempt: z.int(),
  title: z.string(),
  /** Lines for the end of each commit's message. An older `desk` leaves them out. */
  trailers: z.array(z.string()).optional(),
  /** Null stays on the base branch, and pushes nothing. */
  branch: z.string().nullable(),
  /** The task's folder on `helix-specs`, such as `design/tasks/000001_fix-totals`. */
  planFolder: z.string().nullable(),
  /** Null starts no agent. */
  agent: AssignedAgent.nullable(),
  /** What the agent must keep to for the whole task. */
  rules: z.string().optional(),
  relayedTools: z.array(RelayedTool).optional(),
  /** Nobody is there to answer the agent's questions. */
  unattended: z.boolean().optional(),
  syncPatterns: ProjectSettings.shape.syncPatterns.optional(),
  startup: z.object({ script: z.string(), holdSeconds: z.int() }).nullable(),
  /** The last checkpoint is an earlier state than the volume's, and is to replace it. */
  rewound: z.boolean().optional(),
});
export type Assignment = z.infer<typeof Assignment>;

const Nothing = z.object({});
/** Attachments, which are in `~/inputs` before the agent is handed the text. */
const inputs = z.array(Input).optional();

/**
 * Calls from the orchestrator to `desk`: `POST /calls/<name>`, with JSON both ways.
 * A failure is a status of 400 or more with `{message}`. Every call is safe to repeat.
 */
export const calls = {
  /** Opens a link and closes any older one. `attempt` is null until this start of the container is assigned. */
  hello: {
    input: Nothing,
    output: z.object({ version: z.int(), journalId: z.string().max(100), attempt: z.int().nullable() }),
  },
  /** Answered by the part of `desk` that does the work, so that a stuck one is noticed. `now` is its clock. */
  heartbeat: { input: Nothing, output: z.object({ now: z.int().optional() }) },
  /** Readies a sandbox that has no task. Returns when its environment and its base branches are in place. */
  ground: { input: Groundwork, output: Nothing },
  /**
   * In a spare, after `ground`: opens the editor and starts the agent program. Returns when both are up. Repeated, it
   * fails if the program has died since.
   */
  warm: { input: Assignment.pick({ resolution: true, agent: true, relayedTools: true }), output: Nothing },
  /** Returns at once. `progress`, and then `ready` or `start_failed`, follow in the journal. */
  assign: { input: Assignment, output: Nothing },
  /**
   * Returns at once, and ignores an id that it has seen. `turn_started` and exactly one `turn_ended` follow.
   * `preamble` goes before the text only when the agent's conversation is new.
   * If `agent` or `rules` differ from what the agent program was started with, it is first started anew.
   */
  prompt: {
    input: z.object({
      promptId: z.string(),
      agent: AssignedAgent,
      rules: z.string(),
      preamble: z.string(),
      text: z.string(),
      inputs,
    }),
    output: Nothing,
  },
  /** Ends that prompt's turn, if it is still open, and leaves background servers running. */
  cancel: { input: z.object({ promptId: z.string() }), output: Nothing },
  /** `answered` follows in the journal, unless the question is no longer open. To a permission, the text is the decision. */
  answer: { input: z.object({ key: z.string(), messageId: z.string(), text: z.string(), inputs }), output: Nothing },
  /**
   * Pushes what is committed, and stores a checkpoint and the outputs; returns when that is durable.
   * `final` first ends the agent, with no `turn_ended` and no `crashed`, because the container is about to stop.
   * `unsaved` is what the checkpoint leaves out, apart from what git ignores.
   */
  save: { input: z.object({ final: z.boolean() }), output: z.object({ unsaved: Unsaved.nullable() }) },
  /** Stores a checkpoint, and pushes nothing. */
  checkpoint: { input: Nothing, output: Nothing },
  /** Ends the agent and saves as `save` does. Until `release`, nothing more is pushed or stored. */
  hold: { input: Nothing, output: z.object({ unsaved: Unsaved.nullable() }) },
  /** Ends a hold, and starts the agent. With `rewound`, the last checkpoint first replaces the work on the volume. */
  release: { input: z.object({ rewound: z.boolean() }), output: Nothing },
  /** Replaces the assignment's title on the desktop's panel. */
  showTitle: { input: z.object({ title: z.string() }), output: Nothing },
  runStartup: { input: z.object({ script: z.string() }), output: Nothing },
  /** The ports on which the project's programs listen. Those of `desk`, the desktop and the agent program are left out. */
  ports: { input: Nothing, output: z.object({ ports: z.array(ListeningPort).max(previewBounds.ports) }) },
  ...fileCalls,
} as const;

export type CallName = keyof typeof calls;
export type CallInput<Name extends CallName> = z.infer<(typeof calls)[Name]["input"]>;
export type CallOutput<Name extends CallName> = z.infer<(typeof calls)[Name]["output"]>;
