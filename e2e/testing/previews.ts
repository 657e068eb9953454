import { readFileSync } from "node:fs";
import { type IncomingHttpHeaders, type OutgoingHttpHeaders, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type ProjectSettings, previewApi, startupApi } from "@deskhand/protocol";
import { expect, type FrameLocator, type Page } from "@playwright/test";
import type { TestServer } from "./server.ts";
import type { TestTask } from "./task.ts";

export const SHOP = { "app.mjs": readFileSync(join(import.meta.dirname, "preview-app.mjs"), "utf8") };

/** Starts a task in a new project, whose startup script runs the app. */
export async function startApp(
  server: TestServer,
  files: Record<string, string>,
  script: string,
  settings?: Partial<ProjectSettings>,
): Promise<TestTask> {
  const project = await server.addProject({ upstream: server.upstream(files), settings });
  await server.api.call(startupApi.save, { project: project.id, body: { script, seen: null } });
  return server.startTask("@say Ready.", { project });
}

/** Waits until the port listens, and gives a new link to its preview. */
export async function linkTo({ server, id }: TestTask, port: number): Promise<string> {
  let url: string | undefined;
  await expect(async () => {
    url = (await server.api.call(previewApi.list, { task: id })).find((each) => each.port === port)?.url;
    expect(url).toBeDefined();
  }).toPass({ timeout: 360_000, intervals: [500] });
  return url ?? "";
}

export async function openPane(page: Page, { server, id }: TestTask, port: number): Promise<FrameLocator> {
  await server.signIn(page);
  await page.goto(`${server.url}/tasks/${id}/preview?port=${port}`);
  return page.frameLocator(`iframe[title="The app on port ${port}"]`);
}

/** A request as a program makes it. Node does not know that names under `localhost` are loopback. */
export function ask(
  url: string,
  headers: OutgoingHttpHeaders = {},
  method = "GET",
): Promise<{ status?: number; headers: IncomingHttpHeaders; body: string }> {
  const { host, port, pathname, search } = new URL(url);
  return new Promise((resolve, reject) => {
    request({ host: "127.0.0.1", port, method, path: pathname + search, headers: { host, ...headers }, agent: false })
      .on("response", async (answer) =>
        resolve({ status: answer.statusCode, headers: answer.headers, body: await text(answer) }),
      )
      .on("error", reject)
      .end();
  });
}

/** Spends a link, and gives the preview's origin and the `Cookie` header for it. */
export async function enter(url: string): Promise<{ origin: string; cookie: string }> {
  const { status, headers } = await ask(url);
  expect(status).toBe(303);
  return { origin: new URL(url).origin, cookie: headers["set-cookie"]?.[0]?.split(";")[0] ?? "" };
}
