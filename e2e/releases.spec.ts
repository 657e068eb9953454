import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { fileApi, scopes, type Turn } from "@deskhand/protocol";
import { apiBreaks } from "./testing/api-breaks.ts";
import { FIRST_BOUNDS } from "./testing/first-bounds.ts";
import { expect, test } from "./testing/fixtures.ts";
import { expectLaterContents } from "./testing/release-contents.ts";
import { TestServer } from "./testing/server.ts";
import { TestTask } from "./testing/task.ts";

const RELEASES = join(import.meta.dirname, "releases");

/** scripts/save-release.ts makes two files for each release: its OpenAPI document, and a backup. */
function saved(ending: string): { version: string; file: string }[] {
  const names = readdirSync(RELEASES).filter((name) => name.endsWith(ending));
  if (names.length === 0) throw new Error(`${RELEASES} has no file that ends in ${ending}.`);
  return names.map((name) => ({ version: name.slice(0, -ending.length), file: join(RELEASES, name) }));
}

for (const { version, file } of saved(".openapi.json.gz")) {
  test(`nothing in the API of ${version} is dropped or narrowed`, async ({ deskhand }) => {
    const promised = JSON.parse(gunzipSync(readFileSync(file)).toString());
    const breaks = apiBreaks(promised, await deskhand.describeApi());
    expect(breaks.filter((each) => !FIRST_BOUNDS.includes(each))).toEqual([]);
  });
}

for (const { version, file } of saved(".tar.gz")) {
  test(`what ${version} saved opens whole, and its task goes on`, async () => {
    const server = new TestServer();
    try {
      await server.json("restore", file);
      await server.start();
      const read = async (path: string, fileVersion?: number) => {
        const { id } = await server.api.call(fileApi.find, { scope: scopes.project("demo"), query: { path } });
        return (await server.api.fetch(fileApi.content, { file: id, query: { version: fileVersion } })).text();
      };
      const [created] = await server.json("task", "list");
      expect(created).toMatchObject({
        title: "Fix the lost cent",
        stage: "code_review",
        base: "main",
        outcome: "completed",
        // The closing message of the last turn, which made the uncommitted files.
        summary: expect.stringContaining("echo staged > staged.txt"),
        sandbox: { state: "stopped" },
      });
      const task = new TestTask(server, created, server.upstream());
      expect((await task.thread()).some(({ text }) => text.includes("The test passes now"))).toBe(true);
      expect((await server.cli(["task", "diff", task.id])).stdout).toMatch(/\+draft.*\+ {2}const spareCents/s);
      expect([await read("日本語/notes.txt"), await read("日本語/notes.txt", 1)]).toEqual(["second", "first"]);
      expect(await read(`tasks/${task.id}/outputs/answer.txt`)).toBe("42\n");

      const turns: Turn[] = await server.json("task", "turns", task.id);
      const times = turns.flatMap(({ startedAt, endedAt }) => [startedAt, endedAt]);
      expect([created.createdAt, ...times, created.updatedAt]).toEqual(
        [created.createdAt, ...times, created.updatedAt].sort(),
      );
      if (version === "0.1.0") {
        const saving = await server.cli(["task", "recording", task.id, join(server.folder, "task.mp4")]);
        expect(saving.stderr).toContain("no recording, because its project does not record");
        const { stderr } = await server.cli(["task", "rewind", task.id, "--before", "1"]);
        expect(stderr).toMatch(/No checkpoint is kept from before turn 1.*release 0\.1\.0/);
        expect(new Set(turns.map(({ checkpoint }) => checkpoint))).toEqual(new Set([false]));
        expect((await server.cli(["task", "fork", task.id, "--before", "1"])).stderr).toContain("release 0.1.0");
      } else await expectLaterContents(server, task.id);

      await task.act("resume");
      await task.running();
      expect(await task.sh("git status --short; echo $GREETING")).toBe("A  staged.txt\n?? draft.txt\nhéllo\n");
      await task.say("$ git add . && git commit -qm More");
      // This waits for the project's checks too.
      await server.json("task", "wait", task.id);
      expect((await server.json("task", "turns", task.id)).at(-1)).toMatchObject({ checkpoint: true });
      expect(await server.json("task", "merge", task.id)).toMatchObject({ stage: "done" });
    } finally {
      await server.dispose();
    }
  });
}
