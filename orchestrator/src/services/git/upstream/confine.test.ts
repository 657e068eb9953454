import { tmpdir } from "node:os";
import type { Credential } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { accessTo } from "./access.ts";
import { confine } from "./confine.ts";
import { parseRepositoryUrl } from "./url.ts";
import { createWeb } from "./web.ts";

// Names are resolved by a list of answers, and git is never started, so nothing here is contacted.

const direct = { http: undefined, https: undefined, none: undefined };
const key: Credential = { kind: "ssh", privateKey: "key" };
const PUBLIC = "93.184.216.34";

function resolving(answers: string[][], proxy: Parameters<typeof createWeb>[0]["proxy"] = direct) {
  const network = { resolve: async () => answers.shift() ?? [], dial: () => Promise.reject(new Error("Not dialled")) };
  const web = createWeb({ privateHosts: [], proxy }, network, new AbortController().signal);
  return (url: string, credential?: Credential) =>
    confine(web, { address: parseRepositoryUrl(url), credential, confined: true });
}

test.each([
  "http://10.0.0.1/a.git",
  "https://0x7f.1/a.git",
  "git@10.0.0.1:a.git",
  "ssh://git@[::1]:2222/a",
  "2130706433:a",
])("%s is refused as private", async (url) => {
  await expect(resolving([])(url, key)).rejects.toThrow("is a private address");
});

test.each(["/srv/shop.git", "file:///srv/shop.git", "~/shop"])("%s is refused as a path", async (url) => {
  await expect(resolving([])(url)).rejects.toThrow("Only an administrator");
});

test("git is held to the address that was checked, and a name that has turned private is refused", async () => {
  const ask = resolving([[PUBLIC], [PUBLIC, "10.0.0.1"]]);
  expect((await ask("https://git.example/a.git")).config).toEqual([
    ["http.followRedirects", "false"],
    ["http.curloptResolve", `git.example:443:${PUBLIC}`],
  ]);
  await expect(ask("https://git.example/a.git")).rejects.toThrow("git.example:443 is a private address");
});

test("so is ssh, which no proxy carries, and which needs a key of its own", async () => {
  const ask = resolving([["2606:2800:220:1::1", PUBLIC], ["10.0.0.1"], []], { ...direct, https: "proxy.example:3128" });
  const url = "ssh://git@git.example:2222/a.git";
  await expect(ask(url)).rejects.toThrow("asks for an SSH key");
  expect((await ask(url, key)).ssh).toEqual(
    expect.arrayContaining([`HostName=${PUBLIC}`, "Port=2222", "HostKeyAlias=[git.example]:2222"]),
  );
  await expect(ask(url, key)).rejects.toThrow("is a private address");
  await expect(ask(url, key)).rejects.toThrow("is not known");
});

test("nothing of the server user's own login reaches a confined git", async () => {
  const own = { HOME: "/nonexistent", SSH_AUTH_SOCK: "/nonexistent/agent", GIT_SSH_COMMAND: "own-ssh" };
  const { env } = await accessTo(
    parseRepositoryUrl("https://git.example/a.git"),
    { credential: undefined, confinement: { config: [], ssh: [] }, folder: tmpdir() },
    { env: { ...own, GIT_CONFIG_NOSYSTEM: "1" }, proxy: direct, knownHosts: "known_hosts" },
  );
  expect(env).toMatchObject({ HOME: tmpdir(), GIT_ALLOW_PROTOCOL: "http:https" });
  expect(env.SSH_AUTH_SOCK).toBeUndefined();
  expect(env.GIT_SSH_COMMAND).toMatch(/^ssh -F none /);
});
