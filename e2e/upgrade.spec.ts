import { auditApi, createClient, fileApi, providerApi, scopes, taskApi, tokenApi } from "@deskhand/protocol";
import { scriptedHandler } from "../orchestrator/src/services/models/scripted/handler.ts";
import { sendJson, serveLoopback } from "../orchestrator/src/services/web/testing/loopback.ts";
import { expect, printState, test } from "./testing/fixtures.ts";
import { buildRelease } from "./testing/release.ts";
import { BIN, TestServer } from "./testing/server.ts";
import { typeInShell } from "./testing/shell.ts";
import type { TestTask } from "./testing/task.ts";

const KEY = "sk-stored-by-the-release";
const GATE = "until test -e ~/go; do sleep 0.2; done";
const DRAFTS = [
  "$ echo one > one.txt && git add one.txt && git commit -qm One",
  "$ echo staged > README.md && git add README.md && echo unstaged >> README.md && echo once >> draft.txt",
  "$ echo 42 > ~/outputs/answer.txt && echo $((6 * 7))-remembered",
];
const WORK = "git log --format='%H %s'; git status --short; git diff; git diff --cached; cat draft.txt ~/outputs/*";

/** Each brings the task to the moment of the upgrade, and returns what ~/log must hold in the end. */
const moments = {
  "between turns": async () => "after\n",
  async "in mid-turn"(task: TestTask) {
    await task.say(`$ echo begun >> ~/log\n$ ${GATE}\n$ echo ended >> ~/log`);
    await task.runningCommand(GATE);
    await task.say("$ echo queued >> ~/log", "queue");
    return "begun\nended\nqueued\nafter\n";
  },
};

for (const [moment, reach] of Object.entries(moments)) {
  test(`release 0.1.0 is upgraded in place ${moment}, and its task goes on`, { tag: "@long" }, async () => {
    const server = new TestServer({}, await buildRelease("0.1.0"));
    const provider = await serveLoopback((request, response) =>
      request.headers.authorization === `Bearer ${KEY}`
        ? scriptedHandler(request, response)
        : sendJson(response, 401, { error: { message: "Wrong key" } }),
    );
    const auditLog = async () => (await server.api.call(auditApi.list, { query: { limit: 500 } })).entries.reverse();
    try {
      const { task, ...before } =
        await test.step("the release leaves a task awake, with uncommitted work", async () => {
          await server.start();
          const body = { name: "keyed", kind: "openai-compatible", baseUrl: provider.url, key: KEY } as const;
          await server.api.call(providerApi.connect, { body });
          const { secret } = await server.api.call(tokenApi.create, { body: { name: "script" } });
          const project = await server.addProject({ settings: { provider: "keyed" } });
          const place = { scope: scopes.project(project.id), query: { path: "日本語/notes.txt" } };
          const file = await server.api.call(fileApi.put, { ...place, bytes: new Blob(["stored"]) });

          const task = await server.startTask(DRAFTS.join("\n"), { project });
          await task.running();
          const { stage, sandbox } = await task.settled();
          expect(stage).toBe("code_review");
          const [work, firstTurn] = [await task.sh(WORK), await task.thread()];
          const log = await reach(task);
          return {
            task,
            secret,
            file,
            sandbox,
            work,
            firstTurn,
            log,
            thread: await task.thread(),
            audit: await auditLog(),
          };
        });

      await test.step("it stops with the sandbox running, and this version starts on its data", async () => {
        expect(await server.stop()).toBe(0);
        const container = before.sandbox.runtimeId ?? "";
        expect(await server.docker("inspect", "--format", "{{.State.Running}}", container)).toBe("true");
        server.bin = BIN;
        await server.start();
      });

      await test.step("the stored file and the token are as they were", async () => {
        const script = createClient({ url: server.url, token: before.secret });
        expect(await script.call(taskApi.show, { task: task.id })).toMatchObject({ branch: task.branch });
        expect(await (await script.fetch(fileApi.content, { file: before.file.id })).text()).toBe("stored");
      });

      await test.step("the task takes a new message, with its conversation and work, and no step runs twice", async () => {
        await task.say("$ echo after >> ~/log\n@recall 42-remembered", "queue");
        await expect(() => task.sh("touch ~/go")).toPass({ timeout: 180_000 });
        expect(await task.settled()).toMatchObject({ stage: "code_review", outcome: "completed" });
        const replies = (await task.thread()).filter(({ kind }) => kind === "reply");
        expect(replies.at(-1)?.text).toContain("A tool has told me");
        expect(await task.sh("cat ~/log")).toBe(before.log);
        expect(await task.sh(WORK)).toBe(before.work);
      });

      await test.step("the Terminal tab reaches the release's shell", async () => {
        await typeInShell(task, server.token, "echo shell-$((6*7))", /shell-42/);
      });

      await test.step("the work is merged", async () => {
        await task.say("$ git add -A && git commit -qm Rest");
        await task.settled();
        expect(await server.json("task", "merge", task.id)).toMatchObject({ stage: "done" });
        expect(task.upstream.read("main", "README.md")).toBe("staged\nunstaged\n");
        expect(task.upstream.read("main", "draft.txt")).toBe("once\n");
      });

      await test.step("the thread is whole, and the upgrade counted as no crash", async () => {
        const thread = await task.thread();
        expect(thread.slice(0, before.firstTurn.length)).toMatchObject(before.firstTurn);
        // An entry of the turn under way may have grown since.
        const begun = before.thread.map(({ seq, kind, text }) => ({ seq, kind, text: expect.stringContaining(text) }));
        expect(thread.slice(0, begun.length)).toMatchObject(begun);
        expect(thread.filter((entry) => entry.kind === "message" && entry.delivery !== "delivered")).toEqual([]);
        expect(thread.filter(({ text }) => /Restart \d of/.test(text))).toEqual([]);
      });

      await test.step("the audit log is whole, and goes on", async () => {
        const audit = await auditLog();
        expect(audit.slice(0, before.audit.length)).toMatchObject(before.audit);
        const actions = audit.map(({ action }) => action);
        expect(actions).toEqual(expect.arrayContaining(["provider.connect", "token.create", "task.merge"]));
      });
    } catch (error) {
      await printState(server);
      throw error;
    } finally {
      await server.dispose();
      await provider.close();
    }
  });
}
