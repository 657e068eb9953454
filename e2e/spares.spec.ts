import { BUILT_IN_PROJECT, type ModelFormat, projectApi, secretApi, taskApi } from "@deskhand/protocol";
import { outwardUrl } from "@deskhand/protocol/link";
import { calls, realAgents, said, since, turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import { instructionsOf, lastWork, serveProvider, type TestProvider } from "./testing/provider.ts";
import type { TestServer } from "./testing/server.ts";
import { TestTask } from "./testing/task.ts";

const ONE = { DESKHAND_SPARES: "1" };
/** The agent is the first process to give way to the desktop. */
const AGENT_PID = "ps -eo ni=,pid= --sort=start_time | awk '$1 == 10 { print $2; exit }'";

const inside = (server: TestServer, container: string, script: string) =>
  server.docker("exec", "--user", "agent", "--workdir", "/home/agent", container, "bash", "-c", script);
const agentOf = async (task: TestTask) => (await task.sh(AGENT_PID)).trim();
const outputs = async (task: TestTask) =>
  (await since(task, { seq: 0 })).flatMap(({ kind, text }) => (kind === "tool" ? text.trim() : []));

async function containers(server: TestServer): Promise<string[]> {
  const ours = `label=deskhand.installation=${server.installationId}`;
  return (await server.docker("ps", "--quiet", "--no-trunc", "--filter", ours)).split("\n").filter(Boolean);
}

const providers: TestProvider[] = [];
test.afterEach(() => Promise.all(providers.splice(0).map(({ close }) => close())));

async function providerFor(server: TestServer, format: ModelFormat, ...models: [string, ...string[]]) {
  const provider = await serveProvider(...models);
  providers.push(provider);
  await provider.connect(server, "loopback", format);
  return provider;
}

for (const { name, label, format, models } of realAgents) {
  test(`a task takes a spare whose ${label} is running already @long`, async ({ startServer }) => {
    test.slow();
    const server = await startServer(ONE);
    const provider = await providerFor(server, format, ...models);
    const upstream = server.upstream({ "AGENTS.md": "Keep to the herons.\n", "CLAUDE.md": "@AGENTS.md\n" });
    const project = await server.addProject({ upstream, settings: { provider: "loopback", agent: name } });
    await server.api.call(secretApi.set, {
      project: project.id,
      secret: "SHOP_KEY",
      body: { value: "a-real-key", hosts: ["api.shop.test"] },
    });
    upstream.commit("helix-specs", { ".helix/startup.sh": "echo ran >> /tmp/started\nexport TILL=open\n" });
    const spare = await server.spare(project.id);
    const agent = await inside(server, spare, AGENT_PID);

    await test.step("until then it can neither push nor call a model, and runs no startup script", async () => {
      const push = "git -C repos/shop push origin HEAD:refs/heads/early &> /dev/null || echo no push";
      const ask = `curl -sf --data {} ${outwardUrl("model")}/v1/messages || echo no model`;
      expect(await inside(server, spare, `${push}; ${ask}; ls /tmp/started 2> /dev/null; true`)).toBe(
        "no push\nno model",
      );
      expect(provider.asked).toEqual([]);
    });

    upstream.commit("main", { "newest.txt": "newest\n" });
    const look = 'cat newest.txt /tmp/started; git branch --show-current; echo "$DESKHAND_PLAN_DIR $TILL $SHOP_KEY"';
    const task = await server.startTask(`$ ${look}\n@tool startup_status {}`, { project, title: "Count the geese" });

    await test.step("it has the newest base, its own branch and variables, and its own tools", async () => {
      const [seen, status] = await outputs(task);
      const { branch, sandbox } = await task.show();
      expect(seen).toContain(
        `newest\nran\n${branch}\n/home/agent/specs/design/tasks/000001_count-the-geese open deskhand_placeholder_`,
      );
      expect(status).toContain("startup script has finished");
      expect(sandbox).toMatchObject({ runtimeId: spare, attempt: 1 });
      expect(await agentOf(task)).toBe(agent);
    });

    await test.step("its rules are system instructions, and the model hears nothing of the time before", async () => {
      expect(instructionsOf(lastWork(provider))).toContain((await task.show()).branch);
      expect(lastWork(provider).body).toContain("Keep to the herons.");
      expect(provider.asked.filter(({ body }) => /rehearse/i.test(body))).toEqual([]);
    });

    await test.step("a resume takes the next spare, and has its conversation", async () => {
      await task.act("stop");
      await task.until(({ sandbox }) => sandbox.state === "stopped");
      const next = await server.spare(project.id);
      await task.act("resume");
      expect(said(await turn(task, "@recall open deskhand_placeholder_"))).toContain("A tool has told me");
      expect((await task.show()).sandbox.runtimeId).toBe(next);
    });
  });
}

test("only the agent starts anew for another model, or for skills that are new in the base @long", async ({
  startServer,
}) => {
  test.slow();
  const server = await startServer(ONE);
  const provider = await providerFor(server, "openai-chat", "first", "second");
  const project = await server.addProject({ settings: { provider: "loopback", permissions: "ask" } });

  async function takeSpare(options: { model?: string } = {}): Promise<{ sameAgent: boolean }> {
    const spare = await server.spare(project.id);
    const agent = await inside(server, spare, AGENT_PID);
    const task = await server.startTask("$ echo $DESKHAND_PLAN_DIR", { project, ...options });
    await task.until(({ needs }) => needs?.kind === "permission");
    expect((await task.show()).sandbox.runtimeId).toBe(spare);
    const sameAgent = (await agentOf(task)) === agent;
    await server.api.call(taskApi.remove, { task: task.id });
    return { sameAgent };
  }

  expect(await takeSpare()).toEqual({ sameAgent: true });
  expect(await takeSpare({ model: "second" })).toEqual({ sameAgent: false });
  expect(JSON.parse(lastWork(provider).body).model).toBe("second");

  await server.spare(project.id);
  project.upstream.commit("main", {
    ".agents/skills/geese/SKILL.md": "---\nname: geese\ndescription: Counts the geese\n---\nCount them.\n",
  });
  expect(await takeSpare()).toEqual({ sameAgent: false });
  expect(lastWork(provider).body).toContain("Counts the geese");
});

test("a spare follows its project's settings and the dialog, outlives nothing, and gives way @long", async ({
  startServer,
}) => {
  test.slow();
  const server = await startServer({ ...ONE, DESKHAND_MAX_AWAKE: "1" });
  const project = await server.addProject();
  let spare = await server.spare(project.id);

  async function expectReplaced(projectId: string): Promise<void> {
    await expect.poll(() => containers(server)).not.toContain(spare);
    spare = await server.spare(projectId);
    expect(await containers(server)).toEqual([spare]);
  }

  await test.step("new limits", async () => {
    await server.api.call(projectApi.update, { project: project.id, body: { settings: { memoryMb: 3000 } } });
    await expectReplaced(project.id);
    const limits = await server.docker("inspect", "-f", "{{.HostConfig.Memory}} {{.HostConfig.PidsLimit}}", spare);
    expect(limits).toBe(`${3000 * 2 ** 20} 4096`);
  });

  await test.step("its agent dies", async () => {
    await inside(server, spare, `kill -9 $(${AGENT_PID})`);
    await expectReplaced(project.id);
  });

  await test.step("the dialog is opened for quick tasks", async () => {
    await server.api.call(projectApi.warm, { project: BUILT_IN_PROJECT.id });
    await expectReplaced(BUILT_IN_PROJECT.id);
    const body = { prompt: "$ pwd", provider: "scripted" };
    const task = new TestTask(
      server,
      await server.api.call(taskApi.create, { project: BUILT_IN_PROJECT.id, body }),
      project.upstream,
    );
    expect(await outputs(task)).toEqual(["pwd\n/home/agent/scratch"]);
    expect((await task.show()).sandbox.runtimeId).toBe(spare);
    await server.api.call(taskApi.remove, { task: task.id });
    await server.api.call(projectApi.warm, { project: BUILT_IN_PROJECT.id });
    await expectReplaced(BUILT_IN_PROJECT.id);
  });

  await test.step("another project's task needs the only place", async () => {
    const task = await server.startTask("$ true", { project });
    expect(calls(await since(task, { seq: 0 }))).toMatchObject([{ status: "completed" }]);
    await expect.poll(() => containers(server)).toEqual([(await task.show()).sandbox.runtimeId]);
    await server.api.call(taskApi.remove, { task: task.id });
  });

  await test.step("the server stops", async () => {
    await server.spare(project.id);
    await server.stop();
    expect(await containers(server)).toEqual([]);
  });
});

test("a task takes a spare that is still starting @long", async ({ startServer }) => {
  const server = await startServer(ONE);
  const project = await server.addProject();
  let spare = "";
  await expect(async () => {
    [spare = ""] = await containers(server);
    expect(await server.dockerLogs(spare)).toContain("Cloning shop");
  }).toPass({ intervals: [50] });
  const task = await server.startTask("$ git branch --show-current", { project });
  const seen = await outputs(task);
  const { branch, sandbox } = await task.show();
  expect(seen).toEqual([`git branch --show-current\n${branch}`]);
  expect(sandbox).toMatchObject({ runtimeId: spare, attempt: 1 });
});
