import { BUILT_IN_PROJECT, type ModelFormat, projectApi, providerApi, taskApi, threadApi } from "@deskhand/protocol";
import { test as base, type TestInfo } from "@playwright/test";
import { watchPolicy } from "./policy.ts";
import { serveProvider, type TestProvider } from "./provider.ts";
import { TestServer } from "./server.ts";

export { expect } from "@playwright/test";

interface Fixtures {
  /** A server that tests share. Its projects are deleted after each test. */
  deskhand: TestServer;
  /** Starts a server for this test alone: for other settings, a first run, or killing it. */
  startServer(env?: Record<string, string>): Promise<TestServer>;
  /** Connects a provider on loopback to the shared server, for the length of this test. */
  connectProvider(format: ModelFormat, ...models: [string, ...string[]]): Promise<TestProvider & { name: string }>;
}

export const test = base.extend<Fixtures, { shared: TestServer }>({
  shared: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const server = new TestServer();
      await use(await server.start());
      await server.dispose();
    },
    { scope: "worker", timeout: 600_000 },
  ],

  async context({ context }, use) {
    const violations = await watchPolicy(context);
    await use(context);
    base.expect(violations, "What the pages' content security policy refused").toEqual([]);
  },

  async deskhand({ shared }, use, info) {
    await use(shared);
    await explainFailure(shared, info);
    for (const { id } of await shared.api.call(taskApi.list, { query: { project: BUILT_IN_PROJECT.id } }))
      await shared.api.call(taskApi.remove, { task: id });
    for (const { id } of await shared.api.call(projectApi.list, {}))
      await shared.api.call(projectApi.remove, { project: id });
  },

  async connectProvider({ shared }, use) {
    const providers: (TestProvider & { name: string })[] = [];
    await use(async (format, ...models) => {
      const provider = Object.assign(await serveProvider(...models), { name: `loopback-${providers.length + 1}` });
      await provider.connect(shared, provider.name, format);
      providers.push(provider);
      return provider;
    });
    for (const { name, close } of providers) {
      await shared.api.call(providerApi.remove, { provider: name });
      await close();
    }
  },

  // biome-ignore lint/correctness/noEmptyPattern: as above.
  async startServer({}, use, info) {
    const servers: TestServer[] = [];
    await use((env) => {
      const server = new TestServer(env);
      servers.unshift(server);
      return server.start();
    });
    for (const server of servers) {
      await explainFailure(server, info);
      await server.dispose();
    }
  },
});

async function explainFailure(server: TestServer, info: TestInfo): Promise<void> {
  if (info.status !== info.expectedStatus) await printState(server);
}

/** Prints the server's log, and each task's state, thread and container log. */
export async function printState(server: TestServer): Promise<void> {
  const lines = [`--- server\n${server.output.slice(-4000)}`];
  for (const task of await server.api.call(taskApi.list, { query: { limit: 4 } }).catch(() => [])) {
    const { entries } = await server.api.call(threadApi.page, { task: task.id, query: { limit: 25 } });
    lines.push(`--- task ${task.id}, ${task.stage}: ${JSON.stringify(task.sandbox)}`);
    lines.push(...entries.map((entry) => `${entry.seq} ${entry.kind}: ${JSON.stringify(entry.text.slice(0, 400))}`));
    const { runtimeId } = task.sandbox;
    if (runtimeId) lines.push(await server.dockerLogs(runtimeId));
  }
  console.log(lines.join("\n"));
}
