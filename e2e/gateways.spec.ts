import { randomBytes } from "node:crypto";
import { type ProviderKind, projectApi, providerApi } from "@deskhand/protocol";
import { scriptedHandler } from "../orchestrator/src/services/models/scripted/handler.ts";
import { type Loopback, sendJson, serveLoopback } from "../orchestrator/src/services/web/testing/loopback.ts";
import { test as base, expect } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";
import type { TestTask } from "./testing/task.ts";

const KEY = `sk-${randomBytes(16).toString("hex")}`;

const test = base.extend<{ provider: Loopback }>({
  /** The scripted model behind a key, as a real provider is. */
  async provider({ deskhand }, use) {
    const provider = await serveLoopback((request, response) => {
      const { authorization, "x-api-key": key } = request.headers;
      if (key === KEY || authorization === `Bearer ${KEY}`) return scriptedHandler(request, response);
      return sendJson(response, 401, { error: { message: "Wrong key" } });
    });
    await use(provider);
    await provider.close();
    for (const { name, hasKey } of await deskhand.api.call(providerApi.list, {})) {
      if (hasKey) await deskhand.api.call(providerApi.remove, { provider: name });
    }
  },
});

async function startOn(deskhand: TestServer, kind: ProviderKind, { url }: Loopback, prompt: string) {
  await deskhand.api.call(providerApi.connect, { body: { kind, baseUrl: url, key: KEY } });
  const settings = { provider: kind, variables: [{ name: "READABLE", value: "planted-on-purpose" }] };
  return deskhand.startTask(prompt, { project: await deskhand.addProject({ settings }) });
}

async function notices(task: TestTask): Promise<string[]> {
  return (await task.thread()).flatMap((entry) => (entry.kind === "notice" ? [entry.text] : []));
}

test("the agent installs a real npm package, and in allowlist mode reaches another host only once it is listed", async ({
  startServer,
}) => {
  const site = await serveLoopback((_, response) => response.end("inside"));
  const host = `127.0.0.1:${site.port}`;
  const server = await startServer({ DESKHAND_PRIVATE_HOSTS: host });
  // The sandbox has a loopback of its own, so curl must be told to ask the gateway for the server's.
  const visit = `curl -sS --noproxy '' ${site.url}`;
  const project = await server.addProject({ settings: { networkMode: "allowlist" } });
  const task = await server.startTask(`$ npm install --no-audit --no-fund ms@2\n$ ${visit}; ${visit}`, { project });
  const { projectId } = await task.settled();

  expect(await task.sh(`node -e 'console.log(require("ms")("1m") + " ms")'`)).toBe("60000 ms\n");
  await task.entry((entry) => entry.kind === "tool" && entry.text.includes(`add ${host} to the allowed hosts`));
  expect(site.seen).toEqual([]);
  // Exactly one: the desktop and the agent ask for no host of their own accord.
  expect((await notices(task)).filter((text) => text.includes("refused"))).toEqual([expect.stringContaining(host)]);

  await server.api.call(projectApi.update, { project: projectId, body: { settings: { allowedHosts: [host] } } });
  expect(await task.sh(`${visit}; ${visit} --proxytunnel`)).toBe("insideinside");
  await site.close();
});

test("two tasks at once share nothing, and the model key is in neither @long", async ({ deskhand, provider }) => {
  const serving = "$ setsid python3 -m http.server 8000 > /dev/null 2>&1 &";
  const first = await startOn(deskhand, "anthropic", provider, `@write first.mine "first"\n${serving}`);
  const second = await startOn(deskhand, "openai", provider, `@write second.mine "second"\n${serving}`);
  const sides = await Promise.all(
    [first, second].map(async (task) => {
      const container = (await task.settled()).sandbox.runtimeId ?? "";
      const format = "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}";
      return { task, container, address: await deskhand.docker("inspect", "--format", format, container) };
    }),
  );
  expect(provider.seen.map(({ url }) => url)).toEqual(expect.arrayContaining(["/v1/messages", "/v1/responses"]));

  for (const { task, container, address } of sides) {
    const other = sides.find((side) => side.task !== task)?.address;
    const own = task === first ? "first" : "second";
    expect(await task.sh("find / -name '*.mine' -not -path '/proc/*' -printf '%f\\n' 2> /dev/null; true")).toBe(
      `${own}.mine\n`,
    );
    const direct = "curl -s --max-time 5 --noproxy '*'";
    expect(await task.sh(`${direct} --retry 20 --retry-connrefused ${address}:8000/${own}.mine`)).toBe(own);
    expect(await task.sh(`${direct} ${other}:8000 || echo unreachable`)).toBe("unreachable\n");
    expect(await task.sh(`curl -s ${other}:8000`)).toContain("Deskhand refused");

    // Only a process's own user may read its environment.
    const run = (user: string, script: string, ...args: string[]) =>
      deskhand.docker("exec", "--user", user, container, "sh", "-c", `${script} 2> /dev/null; true`, ...args);
    const processes = await Promise.all(
      ["agent", "desk", "nobody"].map((user) => run(user, "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline")),
    );
    expect(processes.join()).toContain("planted-on-purpose");
    expect(processes.join()).not.toContain(KEY);
    const search = 'grep -rlF --devices=skip "$0" /home /tmp /run /etc /var /dev/shm';
    expect(await run("root", search, `${own}.mine`)).not.toBe("");
    expect(await run("root", search, KEY)).toBe("");
    expect(await deskhand.docker("inspect", container)).not.toContain(KEY);
    expect(await deskhand.dockerLogs(container)).not.toContain(KEY);
    expect(JSON.stringify([await task.thread(), await task.show()])).not.toContain(KEY);
  }
  expect(deskhand.output).not.toContain(KEY);
});
