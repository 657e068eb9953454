import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fastify from "fastify";
import { afterAll, beforeAll, expect, test } from "vitest";
import { servePages } from "./pages.ts";
import { policyOf } from "./policy.ts";

const FILES = ["index.html", "missing.html", "wall.html", "tasks/_.html", "tasks/_.txt", "tasks/_/plan.html"];
const contentOf = (file: string) => `<script>"${file}"</script>`;
const root = await mkdtemp(join(tmpdir(), "deskhand-pages-"));
const server = fastify();

beforeAll(async () => {
  for (const file of FILES) {
    await mkdir(dirname(join(root, file)), { recursive: true });
    await writeFile(join(root, file), contentOf(file));
  }
  await servePages(server, "localhost", root);
});
afterAll(() => rm(root, { recursive: true }));

test.each([
  ["/?from=/tasks/a.txt", "index.html"],
  ["/wall?panels=a.txt", "wall.html"],
  ["/tasks/abc", "tasks/_.html"],
  ["/tasks/plan", "tasks/_.html"],
  ["/tasks/a%2Fb/plan/", "tasks/_/plan.html"],
  ["/tasks", "missing.html"],
  ["/tasks/abc/nothing", "missing.html"],
  ["/wall/abc", "missing.html"],
])("%s gets %s, under that page's policy", async (url, file) => {
  const { body, headers } = await server.inject(url);
  expect(body).toBe(contentOf(file));
  expect(headers["content-security-policy"]).toBe(policyOf(body, "localhost"));
});

test("a click gets the route's data as text, which is what keeps Next from loading the page anew", async () => {
  const { body, headers } = await server.inject("/tasks/abc.txt?_rsc=1");
  expect([body, headers["content-type"]]).toEqual([contentOf("tasks/_.txt"), expect.stringMatching(/^text\/plain/)]);
});

test("a click that Next retried is sent back to the route's data", async () => {
  const { headers } = await server.inject("/tasks/abc.txt.txt.txt?since=review");
  expect(headers.location).toBe("./abc.txt?since=review");
});

test.each(["/api/nothing", "/_next/static/gone.js"])("%s gets no page", async (url) => {
  expect((await server.inject(url)).statusCode).toBe(404);
});
