import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import { type ControlReport, ControlRequest, MAX_CHANGED_FILES, type ToolCall } from "@deskhand/protocol";
import { readLines } from "@deskhand/protocol/link";
import { logFailure } from "../../shared/failures.ts";
import { chunksOf, send } from "../../shared/streams.ts";
import type { Agent } from "../agent/agent.ts";
import { noteFiles } from "./changed-files.ts";

/** A person at the desktop. It lasts as long as its stream, so a lost link never leaves the agent paused. */
export interface Control {
  serve(stream: Duplex): Promise<void>;
  isHeld(): boolean;
  /** Told of the agent's calls, so that its own edits are not taken for the person's. */
  onCall(tool: ToolCall): void;
}

interface Options {
  home: string;
  directory: string;
  agent: Pick<Agent, "pause"> | null;
}

export function createControl({ home, directory, agent }: Options): Control {
  // After a take-over, the last holder's stream may still be ending.
  const holders = new Set<{ mixed: boolean; edits: Map<string, number> }>();
  let commandRuns = false;

  async function serve(stream: Duplex): Promise<void> {
    const holder = { mixed: commandRuns, edits: new Map<string, number>() };
    const report = (line: ControlReport) => send(stream, `${JSON.stringify(line)}\n`);
    let resume: (() => void) | undefined;
    holders.add(holder);
    try {
      const changes = await noteFiles(home).catch(logFailure("The files were not listed"));
      await report({ type: "held", paused: false });
      for await (const line of readLines(chunksOf(stream))) {
        const { paused } = ControlRequest.parse(JSON.parse(line));
        if (paused) resume ??= await agent?.pause();
        else {
          resume?.();
          resume = undefined;
        }
        await report({ type: "held", paused });
      }
      const all = (await changes?.((path) => holder.edits.get(path) ?? 0)) ?? [];
      const files = all.slice(0, MAX_CHANGED_FILES);
      await report({ type: "released", files, more: all.length - files.length, mixed: holder.mixed });
    } finally {
      holders.delete(holder);
      resume?.();
      stream.end();
    }
  }

  return {
    serve,
    isHeld: () => holders.size > 0,
    onCall({ kind, status, diffs }) {
      if (kind === "execute") commandRuns = status === "running";
      for (const holder of holders) {
        holder.mixed ||= kind === "execute";
        if (status === "completed")
          for (const { path } of diffs) holder.edits.set(resolve(directory, path), Date.now());
      }
    },
  };
}
