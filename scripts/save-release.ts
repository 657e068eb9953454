// Saves this version's fixtures, a small installation and the OpenAPI document: `npx tsx scripts/save-release.ts`,
// once, at each release. e2e/releases.spec.ts opens every one of them, and knows what this puts in.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { projectApi, type Task, threadApi } from "@deskhand/protocol";
import { addLaterContents } from "../e2e/testing/release-contents.ts";
import { TestServer } from "../e2e/testing/server.ts";
import manifest from "../package.json" with { type: "json" };
import { onTestBed } from "./test-bed.ts";

const stem = join(import.meta.dirname, "../e2e/releases", manifest.version);
const [backup, document] = [`${stem}.tar.gz`, `${stem}.openapi.json.gz`];
for (const fixture of [backup, document]) {
  if (existsSync(fixture)) throw new Error(`${fixture} exists, and a released fixture is never replaced.`);
}

await onTestBed(async () => {
  const server = new TestServer({ DESKHAND_PRIVATE_HOSTS: "127.0.0.1:9" });
  // The machine's git identity stays out of it.
  Object.assign(server.env, { HOME: server.folder });
  try {
    await server.start();
    const task: Task = await server.json("demo");
    const settings = { variables: [{ name: "GREETING", value: "héllo" }] };
    await server.api.call(projectApi.update, { project: "demo", body: { settings } });
    const text =
      "$ echo staged > staged.txt; git add staged.txt; echo draft > draft.txt; echo 42 > ~/outputs/answer.txt";
    await server.api.call(threadApi.say, { task: task.id, body: { text, mode: "queue" } });
    await server.json("task", "wait", task.id);
    await server.json("task", "stop", task.id);
    await server.json("task", "wait", task.id);
    for (const version of ["first", "second"]) {
      writeFileSync(join(server.folder, "notes"), version);
      await server.json("files", "put", "demo", join(server.folder, "notes"), "日本語/notes.txt");
    }
    await addLaterContents(server, task.id);
    await server.json("backup", backup);
    writeFileSync(document, gzipSync(JSON.stringify(await server.describeApi())));
    return 0;
  } finally {
    await server.dispose();
  }
});
