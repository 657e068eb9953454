import { hash } from "node:crypto";
import { rmSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as acp from "@agentclientprotocol/sdk";
import type { AgentDescriptor, Launch } from "@deskhand/protocol";
import * as z from "zod";
import { ignore, logFailure } from "../../shared/failures.ts";
import { bounded } from "../../shared/plain-text.ts";
import type { Emit } from "../link/keeper.ts";
import { complaintOf } from "./complaint.ts";
import { type Connection, placeOf } from "./connection.ts";
import { elicit } from "./elicitation.ts";
import type { Image } from "./images.ts";
import { createPermissions, type Permissions } from "./permissions.ts";
import type { Questions } from "./questions.ts";
import { screenReplies } from "./replies.ts";

/** One ACP session with the agent program. */
export interface Conversation extends Pick<Permissions, "permits"> {
  /** True until the agent has been told anything. */
  isNew(): boolean;
  /** The standing rules, if the next prompt has to carry them. */
  unsaidRules(): string;
  isConnected(): boolean;
  prompt(text: string, onUpdate: (update: acp.SessionUpdate) => void, images?: Image[]): Promise<acp.StopReason>;
  cancel(): void;
}

interface Options {
  descriptor: Pick<AgentDescriptor, "name" | "needsRulesInPrompt" | "looksLikeFailure" | "lostRequest">;
  rules: string;
  launch: Pick<Launch, "hasTools" | "sessionMeta" | "mode">;
  asks: boolean;
  /** Called as a turn begins. What it returns is called if that turn is cancelled. */
  watchCommands?(): () => void;
  connection: Connection;
  directory: string;
  stateFolder: string;
  toolsUrl: string;
  questions: Questions;
  emit: Emit;
}

const MAX_NOTICES = 50;
const MAX_TRIES = 4;

const NEW_RULES = "These rules replace the ones that you were given for this task before.";

/** `rules` is a digest of those that the conversation was last told. */
const Saved = z.object({ agent: z.string(), sessionId: z.string(), rules: z.string().optional() });
type Saved = z.infer<typeof Saved>;

/** Takes up the conversation that this volume holds, or else starts one. */
export async function openConversation(options: Options): Promise<Conversation> {
  const { descriptor, rules, launch, asks, connection, directory, stateFolder, toolsUrl, questions, emit } = options;
  const record = join(stateFolder, "conversation.json");
  // Nothing listens between turns, which is what drops the history that loading replays.
  let listener: ((notification: acp.SessionNotification) => void) | undefined;
  let isCancelled = false;
  let permissions: Permissions | undefined;

  const { agent, can, disconnected } = connection;
  connection.answerWith({
    update: (notification) => listener?.(notification),
    permit: async (request, signal) => permissions?.decide(request, signal) ?? { outcome: { outcome: "cancelled" } },
    elicit: (request, signal) => elicit(request, questions, signal),
  });
  const place = placeOf(launch, directory, toolsUrl);

  /** Makes a request again if the agent lost it, unless it is no longer wanted. */
  async function insist<Value>(request: () => Promise<Value>, isWanted = () => true): Promise<Value> {
    for (let tried = 1; ; tried += 1) {
      try {
        return await request();
      } catch (error) {
        if (complaintOf(error) !== descriptor.lostRequest || tried === MAX_TRIES || !isWanted()) throw error;
      }
    }
  }

  async function reload(): Promise<Saved | undefined> {
    const saved = await readFile(record, "utf8")
      .then((text) => Saved.parse(JSON.parse(text)))
      .catch(ignore);
    if (!saved || saved.agent !== descriptor.name) return undefined;
    const { sessionId } = saved;
    try {
      if (can?.sessionCapabilities?.resume)
        await insist(() => agent.request("session/resume", { ...place, sessionId }));
      else if (can?.loadSession) await insist(() => agent.request("session/load", { ...place, sessionId }));
      else return undefined;
      return saved;
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      emit({
        type: "notice",
        level: "warning",
        text: `The agent could not reload its conversation, and starts a new one: ${complaintOf(error)}`,
      });
      return undefined;
    }
  }

  const reloaded = await reload();
  const sessionId =
    reloaded?.sessionId ?? (await insist(() => agent.request<acp.NewSessionResponse>("session/new", place))).sessionId;
  if (launch.mode) await agent.request("session/set_mode", { sessionId, modeId: launch.mode });
  const toSave: Saved = { agent: descriptor.name, sessionId, rules: hash("sha256", rules) };
  let remembered = reloaded?.rules === toSave.rules ? Promise.resolve() : undefined;

  /** Only once the agent has taken in its first prompt: an empty conversation must get the preamble again. */
  function remember(): void {
    remembered ??= writeFile(`${record}.new`, JSON.stringify(toSave), { flush: true })
      .then(() => rename(`${record}.new`, record))
      .catch(logFailure("The conversation's id was not saved"));
  }

  /** An agent may repeat a remark at every turn. Its failures come as the turn's own. */
  const passedOn = new Set<string>();
  function passOn({ title, description }: acp.Notice): void {
    const text = bounded([title, description].filter(Boolean).join("\n"), 8000);
    if (passedOn.has(text) || passedOn.size >= MAX_NOTICES) return;
    passedOn.add(text);
    emit({ type: "notice", level: "info", text });
  }

  return {
    isNew: () => !reloaded && !remembered,
    unsaidRules() {
      if (remembered) return "";
      // Some agents keep the system instructions that a conversation began with, until they compact it.
      if (reloaded) return `${NEW_RULES}\n\n${rules}`;
      return descriptor.needsRulesInPrompt ? rules : "";
    },
    isConnected: () => !disconnected.aborted,
    permits: async (command, withdrawn) => (await permissions?.permits(command, withdrawn)) ?? false,

    async prompt(text, onUpdate, images = []) {
      permissions = createPermissions(questions, asks);
      isCancelled = false;
      let hasBegun = false;
      const replies = screenReplies(descriptor, (update) => {
        hasBegun ||= /^(agent_|tool_)/.test(update.sessionUpdate);
        if (hasBegun) remember();
        onUpdate(update);
      });
      const endCommands = options.watchCommands?.();
      listener = ({ sessionId: from, update }) => {
        if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update")
          permissions?.see(update);
        if (from !== sessionId) return;
        if (update.sessionUpdate === "notice") return passOn(update);
        replies.take(update);
      };
      let stopReason: acp.StopReason;
      try {
        // Another agent's conversation would lack this turn, and must not be taken up again.
        if (!reloaded && !remembered) rmSync(record, { force: true });
        const shown = can?.promptCapabilities?.image
          ? images.map((image) => ({ type: "image" as const, ...image }))
          : [];
        const request: acp.PromptRequest = { sessionId, prompt: [...shown, { type: "text", text }] };
        const isOwed = () => !hasBegun && !isCancelled;
        const send = () => insist(() => agent.request<acp.PromptResponse>("session/prompt", request), isOwed);
        ({ stopReason } = await send());
        // A cancel has no answer, so one that was meant for the last turn can reach this one.
        if (stopReason === "cancelled" && isOwed()) ({ stopReason } = await send());
      } finally {
        // Updates that came just before the answer are still on their way through the handlers.
        await new Promise(setImmediate);
        listener = undefined;
        permissions.close();
        if (isCancelled) endCommands?.();
        await remembered;
      }
      const failure = replies.failure();
      if (failure) throw new Error(failure);
      return stopReason;
    },

    cancel() {
      isCancelled = true;
      agent.notify("session/cancel", { sessionId }).catch(ignore);
      permissions?.close();
    },
  };
}
