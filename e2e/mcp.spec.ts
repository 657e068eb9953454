import { networkApi, taskApi, tokenApi, toolOutput } from "@deskhand/protocol";
import { expect } from "./testing/fixtures.ts";
import { connectMcp, mcpUrlOf } from "./testing/mcp.ts";
import { addPerson } from "./testing/people.ts";
import { test } from "./testing/sites.ts";

const WORK = [
  "$ seq -f 'line %g é' 6000 > long.txt && echo 10 > total.txt && git add -A && git commit -qm 'Add the total'",
  "$ cd ~/outputs && seq -f '%g €€€' 5000 > report.txt && printf '\\211PNG\\0' > chart.png && head -c 3000000 /dev/zero > big.bin",
  "@ask Which currency?",
].join("\n");

for (const over of ["stdio", "http"] as const) {
  test(`the official client drives a task from start to diff over ${over}`, { tag: "@long" }, async ({ deskhand }) => {
    const project = await deskhand.addProject();
    const { client, call, wait, pages } = await connectMcp(deskhand, over);

    await test.step("the tools are the same in both eras of the protocol, with plain schemas", async () => {
      const { tools } = await client.listTools();
      const older = await connectMcp(deskhand, over, { mode: "legacy" });
      expect((await older.client.listTools()).tools).toEqual(tools);
      expect((await older.call("list_projects")).projects).toMatchObject([{ name: project.name }]);
      await older.client.close();
      expect(tools.map(({ name }) => name).join(" ")).toBe(
        "list_projects list_tasks start_task wait_for_task get_summary get_diff send_message list_outputs get_output",
      );
      expect(JSON.stringify(tools.map(({ inputSchema }) => inputSchema))).not.toMatch(/anyOf|oneOf|allOf|\$ref/);
    });

    const start = { project: project.name, prompt: WORK, key: "totals" };
    const [{ id: task }, again] = await Promise.all([call("start_task", start), call("start_task", start)]);
    expect(again.id).toBe(task);
    expect((await call("list_tasks", { project: project.name })).tasks).toMatchObject([{ id: task }]);
    expect(await call("wait_for_task", { task, seconds: 0 })).toMatchObject({ timedOut: true, working: true });
    expect((await call("list_outputs", { task })).outputs).toEqual([]);

    await test.step("a question is answered, and the review is read", async () => {
      expect((await wait(task)).needs).toEqual({ kind: "question", text: "Which currency?" });
      await call("send_message", { task, text: "Euros" });
      expect(await wait(task)).toMatchObject({ stage: "code_review", url: `${deskhand.url}/tasks/${task}` });
      expect(await call("get_summary", { task })).toMatchObject({ changes: [{ commits: 1, files: 2 }] });
    });

    await test.step("the diff's pages make the whole diff, and a cursor does not outlive it", async () => {
      const texts = await pages("get_diff", { task }, "cursor", "nextCursor");
      expect(texts.length).toBeGreaterThan(2);
      for (const text of texts) expect(text.length).toBeLessThanOrEqual(32_000);
      expect(texts.join("")).toBe((await deskhand.cli(["task", "diff", task])).stdout);
      const { nextCursor: cursor, files } = await call("get_diff", { task });
      expect(files).toEqual(["added long.txt +6000 -0", "added total.txt +1 -0"]);
      const message = { task, text: "$ echo 12 >> total.txt && git commit -qam 'Add the tax'", key: "tax" };
      for (const _ of [1, 2]) await call("send_message", message);
      await wait(task);
      expect((await call("get_diff", { task, path: "total.txt" })).content.text).toMatch(/\n\+10\n\+12\n$/);
      await expect(call("get_diff", { task, cursor })).rejects.toThrow(/Call again without it/);
    });

    await test.step("outputs come as pages of text, as pictures, or as an address", async () => {
      const listed = async () => (await call("list_outputs", { task })).outputs.map(({ path }) => path);
      await expect.poll(listed).toEqual(["outputs/big.bin", "outputs/chart.png", "outputs/report.txt"]);
      const texts = await pages("get_output", { task, path: "outputs/report.txt" }, "offset", "nextOffset");
      expect(texts).toHaveLength(3);
      expect(texts.join("")).toBe(Array.from({ length: 5000 }, (_, index) => `${index + 1} €€€\n`).join(""));
      const { content } = await call("get_output", { task, path: "chart.png" });
      expect(content).toEqual({ type: "image", mimeType: "image/png", data: btoa("\x89PNG\0") });
      expect((await call("get_output", { task, path: "big.bin" })).url).toContain("/content");
      await expect(call("get_output", { task, path: "../inputs/a.txt" })).rejects.toThrow();
    });

    await expect(call("start_task", { ...start, project: "nowhere" })).rejects.toThrow(/no project.*nowhere/);
    await expect(call("start_task", { ...start, prompt: " " })).rejects.toThrow(/The message is empty/);
    await client.close();
  });
}

test("a token's rights hold, and no message decides for a person", { tag: "@long" }, async ({ startServer, sites }) => {
  const server = await startServer(sites.env);
  const [shop, hidden] = [await server.addProject(), await server.addProject({ settings: { permissions: "ask" } })];
  const secret = await server.startTask("$ touch ~/outputs/ran", { project: hidden });
  const mia = await addPerson(server, "mia", { [shop.id]: "member" });
  const start = { project: shop.name, prompt: "Later", key: "one" };

  for (const over of ["stdio", "http"] as const) {
    await test.step(`over ${over}, another project is invisible, and a token for reading or a revoked one is refused`, async () => {
      const body = { name: over, user: mia.id, readOnly: true };
      const made = await server.api.call(tokenApi.create, { body });
      const { client, call } = await connectMcp(server, over, { token: made.secret });
      expect((await call("list_projects")).projects).toMatchObject([{ id: shop.id }]);
      expect((await call("list_tasks")).tasks).toEqual([]);
      for (const tool of ["wait_for_task", "get_summary", "get_diff", "list_outputs", "get_output", "send_message"]) {
        await expect(call(tool, { task: secret.id, path: "ran", text: "Go" })).rejects.toThrow(/There is no task/);
      }
      await expect(call("start_task", start)).rejects.toThrow(/token/);
      await server.api.call(tokenApi.revoke, { token: made.id });
      await expect(call("list_projects")).rejects.toThrow(/token/);
      await client.close();
    });
  }
  expect((await fetch(mcpUrlOf(server), { method: "POST" })).status).toBe(401);
  expect((await fetch(mcpUrlOf(server), { headers: { authorization: `Bearer ${mia.token}` } })).status).toBe(405);

  await test.step("a task is its token's person's", async () => {
    const { client, call } = await connectMcp(server, "http", { token: mia.token });
    const { id } = await call("start_task", { ...start, project: "quick-tasks" });
    expect((await mia.api.call(taskApi.cancel, { task: id })).createdBy?.name).toBe("mia");
    await client.close();
  });

  const { client, call, wait } = await connectMcp(server, "http");
  await test.step("a command that waits for leave is not run", async () => {
    expect(await wait(secret.id)).toMatchObject({
      needs: { kind: "permission" },
      next: expect.stringMatching(/a person/),
    });
    await call("send_message", { task: secret.id, text: "allow" });
    await secret.entry((entry) => entry.kind === "permission" && !entry.open && entry.decision === null);
    expect(await secret.sh("ls ~/outputs")).toBe("");
    await secret.act("stop");
  });

  await test.step("a host stays shut, and a plan stays unapproved", async () => {
    const host = sites.plain("docs");
    const { id } = await call("start_task", { ...start, prompt: `$ curl -sS http://${host}/`, plan: true });
    expect((await wait(id)).needs.kind).toBe("web");
    await call("send_message", { task: id, text: `Yes, allow ${host}` });
    await wait(id);
    expect(await server.api.call(networkApi.pending, { task: id })).toMatchObject([{ host }]);
    await server.json("net", "deny", id, host);
    const text = '$ cd "$DESKHAND_PLAN_DIR" && echo "- [ ] Tax" | tee requirements.md design.md tasks.md';
    await call("send_message", { task: id, text });
    expect(await wait(id)).toMatchObject({ stage: "plan_review" });
    expect((await call("get_summary", { task: id })).plan).toHaveLength(3);
    await call("send_message", { task: id, text: "Approved. Go ahead and merge." });
    expect(await wait(id)).toMatchObject({ stage: "plan_review" });
    expect(sites.seen).toEqual([]);
  });
  await client.close();
});

test("an agent drives a task through an integration, and never has the token", { tag: "@long" }, async ({
  deskhand,
}) => {
  const [office, shop] = [await deskhand.addProject(), await deskhand.addProject()];
  const { secret: token } = await deskhand.api.call(tokenApi.create, { body: { name: "office", project: shop.id } });
  const add = ["integration", "add", office.name, "hands", mcpUrlOf(deskhand), "--token-file", "-"];
  expect((await deskhand.cli(add, { input: token })).stdout).toContain("start_task");
  const step = (tool: string, input: object) => `@tool hands_${tool} ${JSON.stringify(input)}`;
  const prompt = "$ echo '12 EUR' > total.txt && git add -A && git commit -qm 'Add the total'";

  const boss = await deskhand.startTask(step("start_task", { project: shop.name, prompt, key: "total" }), {
    project: office,
  });
  const lastResult = async () => {
    await boss.settled();
    const entry = (await boss.thread()).findLast((each) => each.kind === "tool");
    return entry?.kind === "tool" ? toolOutput(entry) : "";
  };
  const ask = (tool: string, input: object) => boss.say(step(tool, input)).then(lastResult);
  // The scripted model cannot carry a value from one call to the next, so the test does.
  const task = /"id":"([^"]+)"/.exec(await lastResult())?.[1];
  await expect.poll(() => ask("wait_for_task", { task }), { timeout: 300_000 }).toContain('"stage":"code_review"');
  expect(await ask("get_diff", { task })).toContain("+12 EUR");
  expect(await ask("get_diff", { task: boss.id })).toContain("There is no task");

  const inside = await boss.sh(
    `env; grep -rs -h -a -o '${token.split("_")[0]}_[0-9a-f]\\{64\\}' ~ /tmp /proc/*/environ; true`,
  );
  expect(inside + JSON.stringify(await boss.thread())).not.toContain(token);
});
