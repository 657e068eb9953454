import type { RequestPermissionRequest, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { DeskEvent } from "@deskhand/protocol/link";
import { expect, test, vi } from "vitest";
import { createPermissions } from "./permissions.ts";
import { createQuestions } from "./questions.ts";

const options: RequestPermissionRequest["options"] = [
  { optionId: "always", name: "Always", kind: "allow_always" },
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "no", name: "No", kind: "reject_once" },
];

function rig(asks: boolean) {
  const events: DeskEvent[] = [];
  const questions = createQuestions(
    (event) => void events.push(event),
    async () => {},
  );
  const permissions = createPermissions(questions, asks);
  const asked = () => events.filter((event) => event.type === "permission");
  return {
    events,
    permissions,
    asked,
    async request(toolCall: ToolCallUpdate) {
      const { outcome } = await permissions.decide({ sessionId: "s", toolCall, options }, new AbortController().signal);
      return outcome.outcome === "selected" ? outcome.optionId : outcome.outcome;
    },
    async answer(command: string, text: string) {
      await vi.waitFor(() => expect(asked().at(-1)?.text).toBe(command));
      questions.answer({ key: asked().at(-1)?.key ?? "", messageId: "m", text });
    },
  };
}

const run = (command: string): ToolCallUpdate => ({ toolCallId: command, kind: "execute", rawInput: { command } });

test("nobody is asked in a free project, nor about an edit", async () => {
  expect(await rig(false).request(run("ls"))).toBe("yes");
  expect(await rig(true).request({ toolCallId: "e", kind: "edit" })).toBe("yes");
});

test("commands are asked about one at a time, until the rest of the turn is allowed", async () => {
  const { request, answer, asked } = rig(true);
  const outcomes = Promise.all(["a", "b", "c", "d"].map((command) => request(run(command))));
  await answer("a", "allow");
  await answer("b", "deny");
  await answer("c", "allow_turn");
  expect(await outcomes).toEqual(["yes", "no", "yes", "yes"]);
  expect(asked()).toHaveLength(3);
});

test("a request that carries only an id shows its call's command", async () => {
  const { request, answer, permissions } = rig(true);
  permissions.see(run("rm -r build"));
  const outcome = request({ toolCallId: "rm -r build" });
  await answer("rm -r build", "deny");
  expect(await outcome).toBe("no");
});

test("a cancelled turn allows nothing that was waiting", async () => {
  const { request, asked, events, permissions } = rig(true);
  const outcomes = Promise.all([request(run("a")), request(run("b"))]);
  await vi.waitFor(() => expect(asked()).toHaveLength(1));
  permissions.close();
  expect(await outcomes).toEqual(["cancelled", "cancelled"]);
  expect(events.map(({ type }) => type)).toEqual(["permission", "answered"]);
});
