import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { BUILT_IN_PROJECT, fileApi, pathOf, projectApi, scopes, taskApi, threadApi } from "@deskhand/protocol";
import { type S3Server, startS3Server } from "../orchestrator/src/base/bucket/testing/s3-server.ts";
import { expect, test } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";

test("stored files keep their names, versions and limits, with no sandbox", async ({ startServer }) => {
  await useStoredFiles(await startServer({ DESKHAND_MAX_FILE_MB: "2" }));
});

test("they do so on S3 too @long", async ({ startServer }) => {
  const s3 = await startS3Server();
  try {
    await useStoredFiles(await startServer({ DESKHAND_MAX_FILE_MB: "2", ...s3.env("files") }), s3);
  } finally {
    await s3.close();
  }
});

async function useStoredFiles(server: TestServer, s3?: S3Server) {
  const { api } = server;
  const project = await api.call(projectApi.create, { body: { name: "books", settings: { filesQuotaMb: 3 } } });
  const scope = scopes.project("books");
  const headers = { authorization: `Bearer ${server.token}` };
  const put = (path: string, text: string, to = scope) =>
    api.call(fileApi.put, { scope: to, query: { path }, bytes: new Blob([text], { type: "application/json" }) });
  const get = (file: string, more = {}) =>
    fetch(server.url + pathOf(fileApi.content, { file }), { headers: { ...headers, ...more } });
  const listed = async (folder: string) =>
    (await server.json("files", "ls", "books", folder, "--recursive")).map(({ path }: { path: string }) => path);
  const refused = (work: Promise<unknown>, code: string) => expect(work).rejects.toMatchObject({ code });
  const onDisk = (folder = "") =>
    readdirSync(join(server.home, "files", folder), { recursive: true }).filter(
      (name) => name.length > 8 && name !== "incoming",
    );
  async function kept() {
    const names: unknown[] = onDisk();
    for await (const { objects } of s3?.bucket("files").list("files", "deep") ?? []) names.push(...objects);
    return names;
  }

  await test.step("names come back as given, a page at a time, and never leave their folder", async () => {
    const names = [" a+b %20 ", "..\\..\\x", "A", "a", "e\u0301", "line\nbreak", "\u00e9", "日本語😀"];
    for (const name of names) expect(await (await get((await put(`n/${name}`, name)).id)).text()).toBe(name);
    await put("n/z/empty", "");
    const first = await api.call(fileApi.list, { scope, query: { path: "n", limit: 4 } });
    const second = await api.call(fileApi.list, { scope, query: { path: "n", after: first.next ?? "" } });
    expect([...first.entries, ...second.entries].map(({ name }) => name)).toEqual(["z", ...names]);
    await refused(put("n/../../x", ""), "bad_path");
    await refused(put("é".repeat(128), ""), "name_too_long");
    await refused(put("d/".repeat(65), ""), "path_too_deep");
    await refused(put("n/a/under-a-file", ""), "exists");
    const zip = join(server.folder, "n.zip");
    writeFileSync(
      zip,
      Buffer.from(await (await api.fetch(fileApi.zip, { scope, query: { path: "n" } })).arrayBuffer()),
    );
    expect(execFileSync("unzip", ["-t", zip], { encoding: "utf8" })).toMatch(/n\/\.\._\.\._x.*n\/z\/empty.*No errors/s);
    await server.json("files", "get", "books", "n", join(server.folder, "n"));
    for (const name of names) expect(readFileSync(join(server.folder, "n", name), "utf8")).toBe(name);
  });

  await test.step("versions, ranges, moves and deletes", async () => {
    const { id } = await put("a/b/é.txt", "first");
    await put("a/b/é.txt", "second");
    expect(await put("a/b/é.txt", "second")).toMatchObject({ id, version: 2 });
    expect(await api.call(fileApi.restore, { file: id, body: { version: 1 } })).toMatchObject({ version: 3, size: 5 });
    expect(await (await get(id, { range: "bytes=-3" })).text()).toBe("rst");
    expect((await get(id, { range: "bytes=5-" })).status).toBe(416);
    await put("a0", "a neighbour");
    await refused(api.call(fileApi.move, { scope, body: { from: "a", to: "a/b/c" } }), "into_itself");
    await refused(api.call(fileApi.move, { scope, body: { from: "a", to: "d/".repeat(63) } }), "path_too_deep");
    await api.call(fileApi.move, { scope, body: { from: "a", to: "ü/c" } });
    expect(await listed("ü")).toEqual(["ü/c/b/é.txt"]);
    await refused(api.call(fileApi.remove, { scope, query: { path: "ü" } }), "not_empty");
    await api.call(fileApi.remove, { scope, query: { path: "ü", recursive: true } });
    expect([(await get(id)).status, await listed("a0")]).toEqual([404, ["a0"]]);
  });

  await test.step("HTML and SVG are inert, and a PDF can be framed", async () => {
    const policy = async (name: string) =>
      (await get((await put(name, "<script>")).id)).headers.get("content-security-policy");
    for (const name of ["x.html", "x.SVG", "x.xhtml", "x"]) expect(await policy(name)).toMatch(/^sandbox;/);
    expect(await policy("x.pdf")).toBe("frame-ancestors 'self'");
  });

  await test.step("limits are refused before the bytes come, and a cut upload leaves nothing", async () => {
    const begin = (length: number) => {
      const url = server.url + pathOf(fileApi.put, { scope, query: { path: "cut/big" } });
      const upload = request(url, { method: "PUT", headers: { ...headers, "content-length": length } });
      upload.on("error", () => {}).write("some");
      return upload;
    };
    const huge = begin(2 ** 40);
    expect(await new Promise((resolve) => huge.on("response", ({ statusCode }) => resolve(statusCode)))).toBe(413);
    huge.destroy();
    const cut = begin(1000);
    await expect.poll(() => onDisk("incoming")).toHaveLength(1);
    cut.destroy();
    await expect.poll(() => onDisk("incoming")).toHaveLength(0);
    await refused(api.call(fileApi.find, { scope, query: { path: "cut" } }), "file_not_found");
    await put("one", "1".repeat(2e6));
    await refused(put("two", "2".repeat(2e6)), "quota");
    await api.call(fileApi.remove, { scope, query: { path: "one" } });
    await put("two", "2".repeat(2e6));
  });

  await test.step("attachments are copied into the task's folder, and none replaces another", async () => {
    const stage = (text: string) => api.call(fileApi.stage, { query: { path: "image.png" }, bytes: new Blob([text]) });
    const folder = await api.call(fileApi.find, { scope, query: { path: "n/z" } });
    const attachments = [(await stage("1")).id, (await stage("2")).id, folder.id];
    const add = (ids: string[]) =>
      api.call(taskApi.create, { project: project.id, body: { prompt: "Look", start: false, attachments: ids } });
    await refused(add(["gone"]), "attachment_gone");
    const { id } = await add(attachments);
    const [message] = (await api.call(threadApi.page, { task: id })).entries;
    expect(message).toMatchObject({ attachments: [{ name: "image.png" }, { name: "image (2).png" }, { name: "z" }] });
    expect(await listed("tasks")).toEqual(
      ["image (2).png", "image.png", "z/empty"].map((path) => `tasks/${id}/inputs/${path}`),
    );
    await refused(api.call(fileApi.remove, { scope, query: { path: `tasks/${id}`, recursive: true } }), "fixed");
  });

  await test.step("deleting a project frees all that no other file names, and the built-in one stays", async () => {
    const shared = await put("same", "a neighbour", scopes.installation);
    await api.call(projectApi.remove, { project: project.id });
    // The two uploads, which have a day to live, and the installation's file.
    await expect.poll(kept).toHaveLength(3);
    expect(onDisk()).toHaveLength(s3 ? 0 : 3);
    expect(await (await get(shared.id)).text()).toBe("a neighbour");
    await refused(api.call(projectApi.remove, { project: BUILT_IN_PROJECT.id }), "built_in");
    expect(await api.call(projectApi.list, {})).toEqual([]);
  });
}
