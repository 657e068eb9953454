import type { Action } from "./steps.ts";

// A wire format carries a tool's result as text alone, so its outcome is read from the words that agents write.

const INTERRUPTED = /^(Error: )?(Tool execution aborted|\[Tool execution was interrupted\]|.*\baborted\.?)$/;
const ABORTED_COMMAND = /\nUser aborted the command\n<\/(shell_|bash_)?metadata>\s*$/;
const TIMED_OUT = /<shell_metadata>\nshell tool terminated command after exceeding timeout/;
const EXIT_STATUS = /(?:^|\n)\[?exit (?:code|status):? ([1-9]\d*)\]?\s*$/i;
/** Claude Code's, Codex's, Gemini CLI's and Qwen Code's words for a call that has no result. */
const CUT_OFF = [
  /^\[(Request interrupted|Tool result missing|Tool (call|use) interrupted)/,
  /^(aborted$|(Wall time: .*\n)?aborted by user|write_stdin failed: Unknown process|Script terminated)/,
  /^(Response was lost or interrupted|The tool execution result was lost)/,
  /^(Tool execution result was not recorded|The tool had already completed; its output was discarded)/,
  /^The user doesn't want to proceed.*this call was stopped while running/s,
];
/** The same agents, in that order, on a command that failed. */
const OTHER_EXIT_STATUS = /^Exit code ([1-9]\d*)\n|^Process exited with code ([1-9]\d*)$|^Exit Code: ([1-9]\d*)$/m;
const STILL_RUNNING =
  /^(?:Chunk ID: .*\nWall time: .*\nProcess running with session|Script running with cell) ID (\d+)\n/;
const TOOL_ERROR =
  /^(Error\b|MCP error|Script failed|Could not|Found multiple|No changes to apply|Unable to|File .*not found|E[A-Z]+:)/;

export function wasInterrupted(action: Action, result: string): boolean {
  if (CUT_OFF.some((words) => words.test(result))) return true;
  if (action.kind !== "shell") return INTERRUPTED.test(result);
  // A command that ends in silence is reported as "(no output)"; only one that was cut off leaves nothing.
  return result === "" || ABORTED_COMMAND.test(result) || (INTERRUPTED.test(result) && /Tool execution/.test(result));
}

/** Codex answers after a while even if the command goes on, and gives a session to wait on. */
export function runningSession(result: string): number | undefined {
  const session = STILL_RUNNING.exec(result)?.[1];
  return session === undefined ? undefined : Number(session);
}

export function demandsReading(action: Action, result: string): boolean {
  return (action.kind === "edit" || action.kind === "write") && /must read|not been read|read it again/i.test(result);
}

/** Why a finished step failed, or undefined if nothing says that it did. */
export function failureOf(action: Action, result: string): string | undefined {
  if (action.kind !== "shell") {
    return TOOL_ERROR.test(result) || demandsReading(action, result) ? result.split("\n", 1)[0] : undefined;
  }
  if (TIMED_OUT.test(result)) return "timed out";
  const status = EXIT_STATUS.exec(result)?.[1] ?? OTHER_EXIT_STATUS.exec(result)?.slice(1).find(Boolean);
  return status && `exit code ${status}`;
}
