import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startS3Server } from "../orchestrator/src/base/bucket/testing/s3-server.ts";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { startEmbeddedPostgres } from "../orchestrator/src/host/postgres/embedded.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TestServer } from "./testing/server.ts";
import { TestTask } from "./testing/task.ts";

test("with files on S3, a waiting server carries on a turn when the active one is killed @long", async ({
  startServer,
}) => {
  const s3 = await startS3Server();
  const copy = new TestServer();
  const { cache } = readSettings(process.env);
  const postgres = await startEmbeddedPostgres({ home: join(copy.folder, "database"), cache, report() {} });
  const { user, host, database } = postgres.config;
  const shared = {
    ...s3.env("pair"),
    DATABASE_URL: `postgres://${user}@${encodeURIComponent(host ?? "")}/${database}`,
  };
  const active = new TestServer(shared);
  const standby = new TestServer({ ...shared, DESKHAND_HOME: active.home });
  try {
    await active.start();
    const tookOver = standby.start();
    tookOver.catch(() => {});
    await expect.poll(() => standby.output).toContain("stands by");

    const project = await active.addProject();
    const first = await active.startTask(
      "$ echo draft > notes.txt; echo result > ~/outputs/result.txt; until [ -e /tmp/go ]; do sleep 0.2; done\n" +
        "$ echo done > done.txt && git add done.txt && git commit -m Done",
      { project },
    );
    await first.runningCommand("/tmp/go");
    await first.say("$ echo queued > queued.txt && git add queued.txt && git commit -m Queued", "queue");
    const { runtimeId } = (await first.show()).sandbox;
    await active.stop("SIGKILL");
    await tookOver;

    const task = new TestTask(standby, first.created, first.upstream);
    await task.sh("touch /tmp/go");
    expect((await task.settled()).sandbox).toMatchObject({ runtimeId, attempt: 1 });
    expect([task.pushed("done.txt"), task.pushed("queued.txt")]).toEqual(["done\n", "queued\n"]);
    expect((await task.thread()).filter(({ kind }) => kind === "tool")).toHaveLength(3);

    await test.step("the checkpoint is in the bucket, and a new sandbox resumes from it", async () => {
      await task.act("stop");
      await task.until(({ sandbox }) => sandbox.state === "stopped");
      expect((await s3.bucket("pair").list("checkpoints", "shallow")[Symbol.asyncIterator]().next()).value).toEqual({
        objects: [],
        folders: [task.id],
      });
      expect((await standby.cli(["task", "diff", task.id])).stdout).toContain("+draft");
      await task.act("resume");
      await task.running();
      expect(await task.sh("cat notes.txt")).toBe("draft\n");
    });

    await test.step("a backup carries what is in the bucket", async () => {
      const [file, result] = [join(copy.folder, "backup.tar"), join(copy.folder, "result.txt")];
      await standby.json("backup", file);
      await standby.removeSandboxes();
      await copy.json("restore", file);
      const restored = await startServer({ DESKHAND_HOME: copy.home });
      await restored.json("files", "get", project.name, `tasks/${task.id}/outputs/result.txt`, result);
      expect(readFileSync(result, "utf8")).toBe("result\n");
      expect((await restored.cli(["task", "diff", task.id])).stdout).toContain("+draft");
      await restored.removeSandboxes();
    });
  } catch (error) {
    console.log(active.output, standby.output);
    throw error;
  } finally {
    await standby.removeSandboxes();
    await postgres.stop();
    await s3.close();
    await active.stop();
    for (const { folder } of [active, standby, copy]) rmSync(folder, { recursive: true, force: true });
  }
});
