// What a release's fixture holds beyond what 0.1.0 could store: how it is put in, and how it is found again.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  automationApi,
  commentApi,
  createClient,
  fileApi,
  memberApi,
  scopes,
  secretApi,
  taskApi,
  webhookApi,
} from "@deskhand/protocol";
import { expect } from "@playwright/test";
import { addPerson } from "./people.ts";
import type { TestServer } from "./server.ts";

const project = "demo";
/** Nothing listens there. */
const RECEIVER = "http://127.0.0.1:9/events";
const COMMENT = "Is this meant to stay?";

export async function addLaterContents(server: TestServer, task: string): Promise<void> {
  const ada = await addPerson(server, "Ada", { demo: "member" });
  // Only its hash is stored, so the fixture carries the token as a file.
  writeFileSync(join(server.folder, "token"), ada.token);
  await server.json("files", "put", project, join(server.folder, "token"), "ada-token.txt");
  const place = {
    on: "changes",
    repository: "fair-share",
    path: "draft.txt",
    side: "new",
    line: 1,
    quote: "draft",
  } as const;
  await ada.api.call(commentApi.post, { task, body: { comments: [{ place, text: COMMENT }] } });
  await server.api.call(automationApi.add, { project, body: { name: "tidy", prompt: "Tidy up" } });
  const secret = { value: "a-long-secret", hosts: ["api.example"] };
  await server.api.call(secretApi.set, { project, secret: "API_KEY", body: secret });
  await server.api.call(webhookApi.add, { body: { url: RECEIVER } });
}

export async function expectLaterContents(server: TestServer, task: string): Promise<void> {
  const { id } = await server.api.call(fileApi.find, {
    scope: scopes.project(project),
    query: { path: "ada-token.txt" },
  });
  const token = await (await server.api.fetch(fileApi.content, { file: id, query: {} })).text();
  const ada = createClient({ url: server.url, token });
  expect(await ada.call(memberApi.list, { project })).toMatchObject([{ person: { name: "Ada" }, role: "member" }]);
  expect(JSON.stringify(await ada.call(commentApi.list, { task }))).toContain(COMMENT);
  expect(await ada.call(automationApi.list, { project })).toMatchObject([{ name: "tidy", prompt: "Tidy up" }]);
  expect(await server.api.call(secretApi.list, { project })).toMatchObject([{ name: "API_KEY" }]);
  expect(await server.api.call(webhookApi.list, {})).toMatchObject([{ url: RECEIVER }]);
  expect((await ada.call(taskApi.show, { task })).checks.map(({ state }) => state)).toEqual(["passed", "passed"]);
  await server.json("task", "recording", task, join(server.folder, "task.mp4"));
  for (const turn of await server.json("task", "turns", task)) expect(turn).toMatchObject({ checkpoint: true });
}
