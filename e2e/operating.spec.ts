import { once } from "node:events";
import { request } from "node:http";
import { API_PREFIX, changeApi, taskApi } from "@deskhand/protocol";
import { expect, test } from "./testing/fixtures.ts";
import { RawViewer } from "./testing/raw-viewer.ts";

test("an operator reads metrics and logs, and SIGTERM lets the work under way finish @long", async ({
  startServer,
}) => {
  const server = await startServer({
    DESKHAND_MAX_AWAKE: "1",
    DESKHAND_RESTART_DELAYS: "0",
    DESKHAND_DRAIN_SECONDS: "300",
  });
  const { secret } = await server.json("token", "create", "prometheus", "--scope", "metrics");
  const scrape = async () =>
    (await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${secret}` } })).text();
  const probes = () =>
    Promise.all(["livez", "readyz", "healthz"].map(async (name) => (await fetch(`${server.url}/${name}`)).status));
  const task = await server.startTask("$ echo done > note.txt && git add . && git commit -m Note");
  await task.settled();

  await test.step("metrics count starts, restarts, the queue and streams", async () => {
    await server.docker("kill", (await task.show()).sandbox.runtimeId);
    await task.until(({ sandbox }) => sandbox.attempt === 2 && sandbox.state === "running");
    const viewer = await RawViewer.connect(task);
    await task.say("$ sleep 600");
    await task.runningCommand("sleep 600");
    const second = await server.startTask("Wait your turn");
    await second.until(({ sandbox }) => sandbox.state === "queued");
    expect((await scrape()).split("\n")).toEqual(
      expect.arrayContaining([
        "deskhand_sandbox_start_seconds_count 2",
        "deskhand_sandbox_restarts_total 1",
        "deskhand_queue_depth 1",
        expect.stringMatching(/^deskhand_recordings_bytes \d+$/),
        'deskhand_sandboxes{state="running"} 1',
        'deskhand_streams{kind="screen"} 1',
        expect.stringMatching(/^deskhand_model_tokens_total{provider="scripted",.*kind="output"} [1-9]/),
      ]),
    );
    viewer.socket.close();
    await expect.poll(scrape).toContain('deskhand_streams{kind="screen"} 0');
    await server.api.call(taskApi.remove, { task: second.id });
    const lines = server.output.split("\n").flatMap((line) => (line.startsWith("{") ? [JSON.parse(line)] : []));
    expect(lines).toContainEqual(expect.objectContaining({ level: "warn", taskId: task.id, to: "restarting" }));
  });

  await test.step("a drain finishes a request and the model's reply, and refuses new work", async () => {
    await task.say("@slow 5 Begun, and after many more words than fit in one piece of a stream, finished.");
    const headers = {
      authorization: `Bearer ${server.token}`,
      "content-type": "application/json",
      expect: "100-continue",
    };
    const rename = request(`${server.url}${API_PREFIX}/tasks/${task.id}`, { method: "PATCH", headers });
    await once(rename, "continue");
    await task.entry(({ kind, text }) => kind === "reply" && text.startsWith("Begun"));
    const exited = server.stop("SIGTERM");
    await expect.poll(probes).toEqual([200, 503, 503]);
    await expect(task.say("Too late")).rejects.toThrow("Deskhand is stopping");
    rename.end(JSON.stringify({ title: "Renamed in time" }));
    expect((await once(rename, "response"))[0].resume().statusCode).toBe(200);
    expect(await exited).toBe(0);
    expect(server.output).not.toContain("cut off at the end of the drain");

    await server.start();
    expect(await task.settled()).toMatchObject({ title: "Renamed in time", sandbox: { attempt: 2 } });
    const replies = (await task.thread()).filter(({ kind, text }) => kind === "reply" && text.includes("Begun"));
    expect(replies.map(({ text }) => text.match(/Begun|finished/g))).toEqual([["Begun", "finished"]]);
  });

  await server.api.call(changeApi.merge, { task: task.id, body: {} });
  expect(await server.json("audit", "--action", "task.merge")).toMatchObject([
    { taskId: task.id, text: `Merged ${task.branch}.` },
  ]);
});
