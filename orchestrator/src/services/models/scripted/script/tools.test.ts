import { frameMessage } from "@deskhand/protocol";
import { expect, test } from "vitest";
import type { Turn } from "./conversation.ts";
import { decide } from "./decide.ts";

const codex = [
  { name: "exec_command", parameters: ["cmd", "yield_time_ms"] },
  { name: "write_stdin", parameters: ["session_id", "yield_time_ms"] },
];

/** The move after each of these results has answered a call. */
function after(script: string, ...results: string[]) {
  const turns: Turn[] = [
    { role: "user", text: "<cwd>/home/agent/scratch</cwd>" },
    { role: "user", text: frameMessage({ id: "m", text: script }) },
  ];
  const move = () => {
    const made = decide({ turns, tools: codex });
    if (made.kind !== "reply") throw new Error("It failed");
    return { call: made.ending.kind === "call" ? made.ending.call : undefined, said: made.speech.at(-1)?.text };
  };
  for (const text of results) turns.push({ role: "result", callId: move().call?.id ?? "", text });
  return move();
}

const RUNNING = "Chunk ID: 1\nWall time: 30 seconds\nProcess running with session ID 7\nOutput:\n";

test("a command that Codex leaves running is waited for, and run again if its session is lost", () => {
  expect(after("$ make", RUNNING, RUNNING).call).toMatchObject({ name: "write_stdin", input: { session_id: 7 } });
  expect(after("$ make", RUNNING, "Chunk ID: 2\nProcess exited with code 2\nOutput:\n").said).toContain("exit code 2");
  expect(after("$ make", RUNNING, "aborted").call).toMatchObject({ input: { cmd: "make" } });
});

test("with no tool for it, an edit is a patch", () => {
  expect(after('@edit ~/a.txt "x\\ny" "END"').call?.input.cmd).toBe(
    "apply_patch <<'END'\n*** Begin Patch\n*** Update File: /home/agent/a.txt\n@@\n-x\n-y\n+END\n*** End Patch\nEND",
  );
});
