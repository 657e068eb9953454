import { frameMessage, frameQuestion, frameStage, type Stage } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { ToolCall, Turn } from "./conversation.ts";
import { decide } from "./decide.ts";

const tools = [
  { name: "bash", parameters: ["command", "timeout", "workdir"] },
  { name: "read", parameters: ["filePath"] },
  { name: "write", parameters: ["filePath", "content"] },
  { name: "edit", parameters: ["filePath", "oldString", "newString"] },
  { name: "desk_browser_open", parameters: ["url"] },
  { name: "desk_ask_person", parameters: ["question"] },
];

/** Plays the agent's part. A tool that returns null stops the turn, as a crash would. */
function agent() {
  const turns: Turn[] = [{ role: "system", text: "<env>\n  Working directory: /home/agent/repos/app\n</env>" }];
  const ids: string[] = [];
  function prompt(text: string, tool: (call: ToolCall) => string | null = () => "ok", stage: Stage = "implementing") {
    turns.push({ role: "user", text: `${text}\n${frameStage(stage)}` });
    const calls: ToolCall[] = [];
    const said: string[] = [];
    for (;;) {
      const move = decide({ turns, tools });
      const outcome = { calls, commands: calls.map(({ input }) => input.command), said, move };
      if (move.kind === "fail") return outcome;
      said.push(...move.speech.map((part) => part.text));
      turns.push({ role: "assistant", text: move.speech.map((part) => part.text).join("\n\n") });
      if (move.ending.kind !== "call") return outcome;
      const { call } = move.ending;
      calls.push(call);
      ids.push(call.id);
      const result = tool(call);
      if (result === null) return outcome;
      turns.push({ role: "result", callId: call.id, text: result });
    }
  }
  return { prompt, turns, ids };
}

const message = (text: string, id = "m1") => frameMessage({ id, text });

test("commands run in order, whatever the line ends, and the reply names the one that failed", () => {
  const { commands, calls, said } = agent().prompt(message("Please:\r\n$ echo a\r\n$ false\r$ echo 'b  c'"), (call) =>
    call.input.command === "false" ? "oops\n[exit code 1]\n" : "ok",
  );
  expect(commands).toEqual(["echo a", "false", "echo 'b  c'"]);
  expect(calls[0]?.input).toEqual({ command: "echo a", timeout: 3_600_000 });
  expect(said).toEqual([expect.stringMatching(/^Ran 3 steps; 1 failed\.[\s\S]*`false` \*\*failed\*\*: `exit code 1`/)]);
});

test("only what a person wrote is a script", () => {
  const { calls, said } = agent().prompt(`Guidelines:\n$ rm -rf .\n${message("Ask @alice, it costs $ 5\n@bob too")}`);
  expect(calls).toEqual([]);
  expect(said[0]).toMatch(/scripted model[\s\S]*Settings → Models/);
});

test("a request with no tools gets a plain answer", () => {
  expect(decide({ turns: [{ role: "user", text: message("@fail 500") }], tools: [] })).toMatchObject({
    speech: [{ text: "Scripted task" }],
    ending: { kind: "stop" },
  });
});

test("all messages of the newest prompt run, and older ones are dropped", () => {
  const { prompt } = agent();
  prompt(message("$ old\n$ never"), () => null);
  expect(prompt(`${message("$ one", "m2")}\n${message("$ two", "m3")}`).commands).toEqual(["one", "two"]);
});

test.each([
  null,
  "",
  "[Tool execution was interrupted]",
  "Tool execution aborted",
  "half\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>",
])("a step cut off with %j runs again under a new id, and a finished one does not", (text) => {
  const { prompt, turns, ids } = agent();
  prompt(message("$ one\n$ two\n$ three"), ({ input }) => (input.command === "two" ? null : "ok"));
  if (text !== null) turns.push({ role: "result", callId: ids.at(-1) ?? "", text });
  expect(prompt("You were interrupted.").commands).toEqual(["two", "three"]);
  expect(new Set(ids).size).toBe(4);
});

test("a message sent again does nothing twice, but the same text in a new message does", () => {
  const { prompt } = agent();
  prompt(message("@say Hello\n$ one"));
  expect(prompt(message("@say Hello\n$ one"))).toMatchObject({ calls: [], said: [expect.stringMatching(/^No steps/)] });
  expect(prompt(message("$ one", "m2")).commands).toEqual(["one"]);
});

test("one message scripts both a plan and its implementation", () => {
  const { prompt } = agent();
  const script = message("$ first\n@stage planning\n$ plan\n@say Planned\n@stage implementing\n$ build");
  expect(prompt(script, undefined, "plan_review")).toMatchObject({ commands: ["first", "plan"], said: ["Planned"] });
  expect(prompt("The plan is approved.", undefined, "code_review").commands).toEqual(["build"]);
});

test("files, tools and questions use the agent's own names", () => {
  const script = String.raw`@write "~/my notes.md" "a\n\"b\""
@edit src/a.js "x  y" ""
@tool browser_open {"url": "http://localhost:3000"}
@ask Which one?`;
  const { calls, said } = agent().prompt(message(script), () => "blue");
  expect(calls.map(({ name, input }) => [name, input])).toEqual([
    ["write", { filePath: "/home/agent/my notes.md", content: 'a\n"b"' }],
    ["edit", { filePath: "/home/agent/repos/app/src/a.js", oldString: "x  y", newString: "" }],
    ["desk_browser_open", { url: "http://localhost:3000" }],
    ["desk_ask_person", { question: "Which one?" }],
  ]);
  expect(said[0]).toContain("was told `blue`");
});

test("a file is read first when the agent demands it, and only once", () => {
  const { calls, said } = agent().prompt(message('@edit a "x" "y"'), () => "You must read file a before editing it");
  expect(calls.map(({ name }) => name)).toEqual(["edit", "read", "edit"]);
  expect(said[0]).toContain("1 failed");
});

test("a tool that the agent lacks stops the script", () => {
  const { calls, said } = agent().prompt(message("@tool teleport\n$ after"));
  expect([calls, said]).toEqual([[], [expect.stringMatching(/line 1.*teleport.*no such tool/)]]);
});

test.each(["@write a", '@write a "\\x"', '@edit a "" "b"', "@tool x [1]", "@slow soon hi", "@fail 200", "@stage done"])(
  "%s is named by its line, and nothing runs",
  (step) => {
    const { calls, said } = agent().prompt(message(`$ first\n\n${step}`));
    expect(calls).toEqual([]);
    expect(said[0]).toContain(`line 3 is not a valid step: \`${step}\``);
  },
);

test("a failure comes after the steps before it, and a new message leaves it behind", () => {
  const { prompt } = agent();
  expect(prompt(message("$ one\n@fail 429\n$ two"))).toMatchObject({ commands: ["one"], move: { status: 429 } });
  expect(prompt(message("$ three", "m2")).commands).toEqual(["three"]);
});

test("wherever crashes fall, each command finishes once, in order", () => {
  const crashes = fc.array(fc.boolean(), { maxLength: 12 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 12 }), crashes, fc.boolean(), (count, falls, resend) => {
      const commands = Array.from({ length: count }, (_, index) => `echo ${index}`);
      const script = message(commands.map((command) => `@say Next\n$ ${command}`).join("\n"));
      const { prompt, ids } = agent();
      const left = [...falls];
      const finished: unknown[] = [];
      const tool = ({ input }: ToolCall) => (left.shift() ? null : String(finished.push(input.command)));
      prompt(script, tool);
      for (const _ of falls) prompt(resend ? script : "Go on.", tool);
      expect(finished).toEqual(commands);
      expect(new Set(ids).size).toBe(ids.length);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("no text crashes it or makes it loop", () => {
  const piece = fc.constantFrom(...'$ |@write |@edit |@tool |@say |@slow |@ask |@cut|"|\\|{}|1|a| |\n|\r|`'.split("|"));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      expect(agent().prompt(message(pieces.join(""))).calls.length).toBeLessThanOrEqual(pieces.length);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("steps after @when wait until a later prompt has those words", () => {
  const { prompt } = agent();
  expect(prompt(message("$ first\n@when tests failed\n$ second")).commands).toEqual(["first"]);
  expect(prompt("From Deskhand:\nSomething else").commands).toEqual([]);
  expect(prompt("From Deskhand:\n> 2 tests failed").commands).toEqual(["second"]);
});

test("a reply reaches its limit of length as often as the script says, and then the script goes on", () => {
  const { prompt } = agent();
  const overlong = { ending: { kind: "length" } };
  expect(prompt(message("@length 2\n$ echo after"))).toMatchObject({ move: overlong, commands: [] });
  expect(prompt("Go on")).toMatchObject({ move: overlong, said: [expect.stringContaining("Part 2")] });
  expect(prompt("Go on").commands).toEqual(["echo after"]);
});

test("of prompts that an agent has merged into one, only the last is followed", () => {
  const earlier = `${message("@fail 500", "m1")}\n${frameStage("implementing")}`;
  const { commands } = agent().prompt(`${earlier}\n${message("$ echo a", "m2")}\n${message("$ echo b", "m3")}`);
  expect(commands).toEqual(["echo a", "echo b"]);
});

test("a question that was cut off, and then answered in a prompt, is not asked again", () => {
  const { prompt } = agent();
  const script = message("@ask Which colour?\n$ echo painted");
  prompt(script, () => null);
  const { commands, said } = prompt([script, frameQuestion("Which colour?"), message("Teal", "m2")].join("\n\n"));
  expect(commands).toEqual(["echo painted"]);
  expect(said).toEqual([expect.stringContaining("Teal")]);
});
