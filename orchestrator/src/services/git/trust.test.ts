import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./testing/fixture.ts";
import { startSshHost } from "./testing/ssh-host.ts";

const untrusted = { trusted: false };
const withToken = { ...untrusted, credential: { kind: "token", token: "right" } } as const;

test("an untrusted repository is reached only with its own token, and only while its host is allowed", async ({
  rig,
}) => {
  const { path } = await rig.upstream("shop.git");
  const host = await rig.httpHost({ token: "right" });
  const url = host.url("shop.git");
  await expect(rig.attach(path, untrusted)).rejects.toThrow("Only an administrator");
  await expect(rig.attach(url, withToken)).rejects.toThrow("is a private address");
  expect(host.requests).toEqual([]);

  await rig.restart({ privateHosts: [host.authority] });
  const helper = "!f() { echo username=pat; echo password=right; }; f";
  await writeFile(join(rig.userHome, ".gitconfig"), `[credential]\nhelper = "${helper}"\n`);
  rig.around.forgeToken = "right";
  await expect(rig.attach(url, untrusted)).rejects.toThrow("asks for a token");
  expect(host.requests.filter(({ password }) => password !== null)).toEqual([]);
  const repository = await rig.attach(url, withToken);

  await rig.restart();
  host.requests.length = 0;
  await rig.git.refresh(rig.projectId);
  expect((await rig.reload(repository)).problem).toContain("is a private address");
  expect(host.requests).toEqual([]);
});

test("an untrusted repository's host cannot send git elsewhere", async ({ rig }) => {
  await rig.upstream("shop.git");
  const [host, inner] = [await rig.httpHost(), await rig.httpHost()];
  await rig.restart({ privateHosts: [host.authority] });
  host.redirectTo = `http://${inner.authority}`;
  await expect(rig.attach(host.url("shop.git"), untrusted)).rejects.toThrow("redirects");
  expect(inner.requests).toEqual([]);
});

test("an untrusted repository is reached over SSH with its own key", async ({ rig }) => {
  const { path } = await rig.upstream("shop.git");
  const host = await startSshHost(join(rig.folder, "sshd"));
  rig.cleanups.push(host.close);
  const withKey = { ...untrusted, credential: { kind: "ssh", privateKey: host.privateKey } } as const;
  await expect(rig.attach(host.url(path), withKey)).rejects.toThrow("is a private address");
  await rig.restart({ privateHosts: [new URL(host.url(path)).host] });
  await expect(rig.attach(host.url(path), untrusted)).rejects.toThrow("asks for an SSH key");
  expect((await rig.attach(host.url(path), withKey)).baseBranch).toBe("main");
});

test("in a team, .lfsconfig cannot aim the forge's token at another repository", async ({ rig }) => {
  const host = await rig.httpHost({ token: "shared" });
  const other = await rig.upstream("other.git");
  const pointer = await other.largeFile("the other repository's");
  await rig.upstream("shop.git", { files: { ".lfsconfig": `[lfs]\nurl = ${host.url("other.git/info/lfs")}\n` } });
  Object.assign(rig.around, { forgeToken: "shared", isTeam: true });
  await rig.attach(host.url("shop.git"));
  const { gitUrl } = await rig.addTask();
  const [, oid, size] = /sha256:(\w+)\nsize (\d+)/.exec(pointer) ?? [];
  async function passwordsSent() {
    const body = JSON.stringify({ operation: "download", objects: [{ oid, size: Number(size) }] });
    await (await fetch(`${gitUrl}/shop.git/info/lfs/objects/batch`, { method: "POST", body })).text();
    return host.requests.splice(0).flatMap(({ path, password }) => (path.startsWith("/other.git") ? [password] : []));
  }
  expect(await passwordsSent()).toEqual([null]);
  rig.around.isTeam = false;
  expect(await passwordsSent()).toContain("shared");
});
