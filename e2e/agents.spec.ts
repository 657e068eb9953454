import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Entry, permissionApi, projectApi } from "@deskhand/protocol";
import { outwardUrl } from "@deskhand/protocol/link";
import { calls, realAgents, said, showPicture, since, turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import type { TestTask } from "./testing/task.ts";

/** `npm test` runs these. */
const QUICK = ["opencode"];

/** A command that lasts until it is ended, and leaves a mark once it has really begun. */
async function startLongCommand(task: TestTask, mark: string, ...then: string[]): Promise<Entry> {
  const message = await task.say([`$ touch /tmp/${mark}; sleep 600`, ...then].join("\n"));
  await task.runningCommand(mark);
  await task.sh(`until [ -e /tmp/${mark} ]; do sleep 0.1; done`);
  return message;
}

const sleepEnded = (task: TestTask) => task.sh("timeout 60 sh -c 'while pgrep -fx \"sleep 600\"; do sleep 0.1; done'");

const runs = realAgents.flatMap((agent) => [
  { ...agent, model: undefined, title: `${agent.label} conforms`, tag: QUICK.includes(agent.name) ? [] : ["@long"] },
  { ...agent, model: agent.models[0], title: `${agent.label} conforms as ${agent.models[0]}`, tag: ["@long"] },
]);

for (const { name, format, model, title, tag } of runs) {
  test(title, { tag }, async ({ deskhand, connectProvider }) => {
    // A first run also installs the agent.
    test.slow();
    const project = await deskhand.addProject({
      settings: { provider: model ? (await connectProvider(format, model)).name : "scripted" },
    });
    const first = ["$ echo $((6 * 7)) | tee answer", "$ echo oops; exit 3", "$ setsid -f sleep 700 &> /dev/null"];
    const task = await deskhand.startTask(first.join("\n"), { project, agent: name });

    await test.step("command", async () => {
      const entries = await since(task, { seq: 0 });
      expect(calls(entries)).toMatchObject([
        { kind: "execute", status: "completed", title: "echo $((6 * 7)) | tee answer" },
        { kind: "execute", status: "failed" },
        { kind: "execute", status: "completed" },
      ]);
      expect(entries.find(({ kind }) => kind === "tool")?.text).toContain("42");
      expect(said(entries)).toMatch(/Ran 3 steps; 1 failed.*exit code 3/s);
      expect(await task.show()).toMatchObject({ agent: name, sandbox: { attempt: 1 } });
    });

    await test.step("the server hands it no other agent", async () => {
      const other = name === "codex" ? "opencode" : "codex";
      const ask = `curl -s -o /dev/null -w '%{http_code}' ${outwardUrl("agent")}/${other}/x64`;
      expect(await task.sh(ask)).toBe("404");
    });

    await test.step("edit", async () => {
      const entries = await turn(task, '@write notes.txt "one\\ntwo\\n"', '@edit notes.txt "two" "three"');
      expect(await task.sh("cat notes.txt")).toBe("one\nthree\n");
      expect(calls(entries).findLast(({ kind }) => kind === "edit")).toMatchObject({
        status: "completed",
        diffs: [{ path: expect.stringMatching(/notes\.txt$/), after: expect.stringContaining("three") }],
      });
    });

    await test.step("our MCP tools", async () => {
      const entries = await turn(task, "@tool startup_status {}");
      expect(calls(entries)).toMatchObject([{ title: "startup_status", kind: "other", status: "completed" }]);
      expect(entries.find(({ kind }) => kind === "tool")?.text).toMatch(/no startup script/i);
    });

    await test.step("question", async () => {
      const message = await task.say("@ask Which colour?");
      await task.until(({ needs }) => needs?.kind === "question" && needs.text === "Which colour?");
      await task.say("Teal");
      expect(said(await since(task, message))).toMatch(/was told.*Teal/);
    });

    await test.step("image attachment", async () => {
      expect(said(await showPicture(task))).toContain("a PNG of 3×2.");
    });

    await test.step("interruption", async () => {
      const message = await startLongCommand(task, "interrupted", "$ touch never");
      await task.act("interrupt");
      expect(calls(await since(task, message))).toMatchObject([{ status: "interrupted" }]);
      await sleepEnded(task);
    });

    await test.step("message in mid-turn", async () => {
      await startLongCommand(task, "redirected", "$ touch never");
      await task.say("$ echo queued >> log", "queue");
      await turn(task, "$ echo redirected >> log");
      await sleepEnded(task);
      expect(await task.sh("cat log; find -name never; pgrep -cfx 'sleep 700'")).toBe("redirected\nqueued\n1\n");
      expect((await task.show()).sandbox.attempt).toBe(1);
    });

    // Only the agent's own record of the conversation holds these. Qwen Code's leaves pictures out.
    const memory =
      name === "qwen-code"
        ? { step: "@recall no startup script", proof: "A tool has told me" }
        : { step: "@look", proof: "a PNG of 3×2." };

    await test.step("reload after a kill", async () => {
      const message = await task.say(`$ echo once >> count\n$ mkdir ~/killed && sleep 600\n${memory.step}`);
      await task.sh("until [ -e ~/killed ]; do sleep 0.1; done");
      // The agent is the first process to give way to the desktop, and leads a group of its own.
      await task.sh("kill -9 -- -$(ps -eo ni=,pgid= --sort=start_time | awk '$1 == 10 { print $2; exit }')");
      await task.until(({ sandbox }) => sandbox.attempt === 2);
      const entries = await since(task, message);
      expect(said(entries)).toContain(memory.proof);
      expect(await task.sh("cat count")).toBe("once\n");
    });

    await test.step("reload from a checkpoint, which holds none of the agent's packages", async () => {
      await deskhand.api.call(projectApi.update, { project: project.id, body: { settings: { permissions: "ask" } } });
      await task.act("stop");
      await task.until(({ sandbox }) => sandbox.state === "stopped");
      expect(bytesUnder(join(deskhand.home, "checkpoints", task.id))).toBeLessThan(20_000_000);
      await task.act("resume");
      expect(said(await turn(task, memory.step))).toContain(memory.proof);
    });

    await test.step("permission", async () => {
      // With a model that it does not know, Codex edits by a command.
      const edit = name === "codex" && !model ? [] : ['@edit notes.txt "three" "four"'];
      const steps = [...edit, "@tool startup_status {}", "$ touch allowed", "$ touch denied"];
      const message = await task.say(steps.join("\n"));
      const answer = async (command: string, decision: "allow" | "deny") => {
        await task.until(({ needs }) => needs?.kind === "permission" && needs.text.endsWith(command));
        const { request } = await deskhand.api.call(permissionApi.open, { task: task.id });
        expect(request?.text).toBe(command);
        await deskhand.api.call(permissionApi.decide, { task: task.id, body: { seq: request?.seq ?? 0, decision } });
      };
      await answer("touch allowed", "allow");
      await answer("touch denied", "deny");
      await since(task, message);
      expect(await task.sh("find -name allowed -o -name denied")).toBe("./allowed\n");
      expect((await task.thread()).filter(({ kind }) => kind === "permission")).toMatchObject([
        { decision: "allow", open: false },
        { decision: "deny", open: false },
      ]);
    });

    await test.step("it contacted no host, and nothing went wrong but the kill", async () => {
      const troubles = (await task.thread()).filter(
        (entry) => entry.kind === "web" || (entry.kind === "notice" && entry.level !== "info"),
      );
      expect(troubles.map(({ text }) => text).filter((text) => !text.includes("SIGKILL"))).toEqual([]);
    });
  });
}

/** From the instant at which the agent has a prompt until it is well under way. */
const HEAD_STARTS_MS = [0, 20, 50, 100, 200, 350, 480, 520, 700, 1000];

for (const { name, label } of realAgents) {
  test(`${label} runs every message that follows an interrupt, under load`, { tag: "@long" }, async ({ deskhand }) => {
    test.slow();
    const task = await deskhand.startTask("@hang", { agent: name });
    await task.running();
    // These compete with the agent, as its own build would.
    await task.sh("for each in 1 2; do setsid -f nice -n 10 sha256sum /dev/zero &> /dev/null; done");
    const rounds = [...HEAD_STARTS_MS, ...HEAD_STARTS_MS];
    for (const [round, headStart] of rounds.entries()) {
      const { seq } = round === 0 ? { seq: 1 } : await task.say(round % 2 ? "$ sleep 600" : "@hang");
      await task.entry((entry) => entry.seq === seq && entry.kind === "message" && entry.delivery === "delivered");
      // This waits for nothing: it chooses where in the turn the interrupt lands.
      await setTimeout(headStart);
      await task.act("interrupt");
      expect(said(await turn(task, `$ echo ${round} >> log`)), `Round ${round}`).toContain("Ran 1 step");
    }
    expect(await task.sh("cat log")).toBe(rounds.map((_, round) => `${round}\n`).join(""));
    expect((await task.show()).sandbox.attempt).toBe(1);
  });
}

function bytesUnder(folder: string): number {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}
