import { randomBytes } from "node:crypto";
import { dirname } from "node:path";
import { API_PREFIX, projectApi, providerApi, secretApi } from "@deskhand/protocol";
import { startHttpHost } from "../orchestrator/src/services/git/testing/http-host.ts";
import { startTracker } from "../orchestrator/src/services/integrations/testing/tracker.ts";
import { scriptedHandler } from "../orchestrator/src/services/models/scripted/handler.ts";
import { sendJson, serveLoopback } from "../orchestrator/src/services/web/testing/loopback.ts";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { LARGE_BYTES, startLockedSite } from "./testing/locked-site.ts";

const marker = (name: string) => `${name}-${randomBytes(16).toString("hex")}`;

test("a model key, a git token, a locked secret and an MCP token all work, and none can be found", async ({
  startServer,
}) => {
  const markers = { model: marker("model"), git: marker("git"), locked: marker("locked"), mcp: marker("mcp") };
  const [site, tracker] = [await startLockedSite(markers.locked), await startTracker(markers.mcp)];
  const provider = await serveLoopback((request, response) =>
    request.headers["x-api-key"] === markers.model
      ? scriptedHandler(request, response)
      : sendJson(response, 401, { error: { message: "Wrong key" } }),
  );
  const server = await startServer(site.env);
  const upstream = server.upstream();
  const forge = await startHttpHost(dirname(upstream.path), { token: markers.git });

  await server.api.call(providerApi.connect, {
    body: { kind: "anthropic", baseUrl: provider.url, key: markers.model },
  });
  const project = await server.api.call(projectApi.create, {
    body: {
      name: "shop",
      repositories: [{ url: forge.url("shop.git"), credential: { kind: "token", token: markers.git } }],
      settings: { provider: "anthropic", allowedHosts: [site.host] },
    },
  });
  const lock = ["secret", "set", "shop", "GH_ENTERPRISE_TOKEN", "--host", site.host, "--value-file", "-", "--json"];
  const integrate = ["integration", "add", "shop", "tracker", `${tracker.url}/mcp`, "--token-file", "-"];
  expect(await server.cli(lock, { input: markers.git })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("push rules"),
  });
  const [locked, added] = await Promise.all([
    server.cli(lock, { input: markers.locked }),
    server.cli(integrate, { input: markers.mcp }),
  ]);
  expect(added.stdout).toContain("create_issue");
  const { placeholder } = JSON.parse(locked.stdout);
  const hello = `Hello ${placeholder}\n`;

  const steps = [
    `$ curl -sSi --compressed -H "Authorization: Bearer $GH_ENTERPRISE_TOKEN" ${site.url} > reply.txt`,
    "$ git add reply.txt && git commit -m Reply",
    '@tool tracker_create_issue {"title": "Totals are wrong"}',
    "@tool tracker_whoami",
  ];
  const task = await server.startTask(steps.join("\n"), { project: { id: project.id, upstream } });
  const { sandbox } = await task.settled();

  await test.step("all four work", async () => {
    expect(provider.seen.map(({ url }) => url)).toContain("/v1/messages");
    expect(task.pushed("reply.txt")).toContain(`x-you: ${placeholder}`);
    expect(task.pushed("reply.txt")).toContain(hello);
    expect(tracker.issues).toEqual(["Totals are wrong"]);
    await task.entry((entry) => entry.kind === "tool" && entry.text.includes("You are Bearer [secret]"));
  });

  await test.step("everyday programs use the locked secret with no set-up", async () => {
    const script = `set -e; cd ~/scratch; key=$GH_ENTERPRISE_TOKEN
      gh api ${site.url}/user
      curl -sS -u "me:$key" ${site.url}
      curl -sS -x "$HTTPS_PROXY" --request-target "${site.url}/?key=$key" http://${site.host}
      python3 -c "import requests; print(requests.get('${site.url}/?key=$key').text, end='')"
      node -e "fetch('${site.url}/?key=$key').then((reply) => reply.text()).then((text) => process.stdout.write(text))"
      git ls-remote "https://me:$key@${site.host}/lib.git" main | cut -f 2
      curl -sS "${site.url}/large?key=$key" | wc -c
      printf '%s\\n' '@acme:registry=${site.url}' '//${site.host}/:_authToken=\${GH_ENTERPRISE_TOKEN}' > .npmrc
      echo '{}' > package.json; npm install --silent --no-audit @acme/greet; node -p 'require("@acme/greet")'`;
    expect(await task.sh(script)).toBe(
      `${hello.repeat(5)}refs/heads/main\n${LARGE_BYTES}\nhello from a private package\n`,
    );
  });

  await test.step("none is in the sandbox, the thread, a log or an API reply", async () => {
    const container = sandbox.runtimeId ?? "";
    const run = (user: string, script: string, ...args: string[]) =>
      server.docker("exec", "--user", user, container, "sh", "-c", `${script} 2> /dev/null; true`, "sh", ...args);
    // Only a process's own user may read its environment.
    const processes = await Promise.all(
      ["agent", "desk", "nobody", "root"].map((user) => run(user, "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline")),
    );
    const search = (...texts: string[]) =>
      run(
        "root",
        'grep -rlF --devices=skip "$@" /home /tmp /run /etc /var /dev/shm',
        ...texts.flatMap((text) => ["-e", text]),
      );
    // The placeholder is found both ways, so the searches do see what is there.
    expect(processes.join()).toContain(placeholder);
    expect(await search(placeholder)).toContain("reply.txt");
    expect(await search(...Object.values(markers))).toBe("");

    const get = (path: string) =>
      fetch(server.url + path, { headers: { authorization: `Bearer ${server.token}` } }).then((reply) => reply.text());
    const { paths } = JSON.parse(await get(`${API_PREFIX}/openapi.json`));
    const readable = Object.keys(paths)
      .filter((path) => paths[path].get)
      .map((path) => path.replace("{project}", project.id).replace("{task}", task.id));
    const replies = (await Promise.all(readable.map(get))).join();
    for (const text of [
      placeholder,
      "create_issue",
      "Set the secret GH_ENTERPRISE_TOKEN",
      "Set the integration tracker",
    ]) {
      expect(replies.includes(text), text).toBe(true);
    }
    const places = {
      processes: processes.join(),
      container: await server.docker("inspect", container),
      thread: JSON.stringify(await task.thread()),
      logs: server.output + (await server.dockerLogs(container)),
      replies: replies + locked.stdout + added.stdout,
    };
    for (const [place, text] of Object.entries(places)) {
      expect(
        Object.values(markers).filter((value) => text.includes(value)),
        place,
      ).toEqual([]);
    }
  });

  await Promise.all([site, tracker, provider, forge].map(({ close }) => close()));
});

test(
  "secrets and an OAuth integration are set up in the pages, outlive a restart, and serve both browsers",
  { tag: "@long" },
  async ({ startServer, page }, info) => {
    const value = marker("locked");
    const [site, tracker] = [await startLockedSite(value), await startTracker()];
    const server = await startServer(site.env);
    const project = await server.addProject({ settings: { allowedHosts: [site.host] } });
    const dialog = page.getByRole("dialog");
    const look = async (name: string) => {
      await expectAccessible(page);
      await page.screenshot({ path: info.outputPath(`${name}.png`) });
    };
    await server.signIn(page);

    await test.step("a secret", async () => {
      await page.goto(`${server.url}/projects/${project.id}/settings/secrets`);
      await expect(page.getByText("No secrets")).toBeVisible();
      await page.getByRole("button", { name: "Add a secret" }).click();
      await dialog.getByLabel("Variable").fill("API_KEY");
      await dialog.getByLabel("Hosts").fill("*.test");
      await dialog.getByLabel("Value").fill(value);
      await page.keyboard.press("Enter");
      await expect(dialog.getByRole("alert")).toContainText("wildcard");
      await look("secret-dialog");
      await dialog.getByLabel("Hosts").fill(`${site.url}/v1, uploads.test`);
      await page.keyboard.press("Enter");
      await expect(page.getByRole("listitem").filter({ hasText: "API_KEY" })).toContainText(site.host);
      await look("secrets");
    });

    await test.step("an integration", async () => {
      await page.getByRole("link", { name: "Integrations" }).click();
      await page.getByRole("button", { name: "Add an integration" }).click();
      await dialog.getByLabel("Name").fill("Tracker");
      await dialog.getByLabel("Address").fill(`${tracker.url}/mcp`);
      await look("integration-dialog");
      await dialog.getByRole("button", { name: "Continue to sign in" }).click();
      await page.getByText("3 of 3 tools offered").click();
      await page.getByRole("switch", { name: "create_issue" }).click();
      await expect(page.getByText("2 of 3 tools offered")).toBeVisible();
      await look("integrations");
    });

    await test.step("a sandbox uses them, before and after the server restarts", async () => {
      const [{ placeholder = "" } = {}] = await server.api.call(secretApi.list, { project: project.id });
      const address = `${site.url}/?key=${placeholder}`;
      const steps = [`@tool browser_open {"url": "${address}"}`, "@tool browser_read"];
      const task = await server.startTask(steps.join("\n"), { project });
      await task.settled();
      await task.entry((entry) => entry.kind === "tool" && entry.text.includes(`Hello ${placeholder}`));

      await server.stop();
      await server.start();
      tracker.oauth.live.clear();
      await task.say("@tool tracker_whoami");
      await task.entry((entry) => entry.kind === "tool" && entry.text.includes("You are Bearer [secret]"));
      expect(tracker.oauth.renewals).toBe(1);
      expect(await task.sh(`chromium --headless --dump-dom '${address}'`)).toContain(`Hello ${placeholder}`);
      const shown = JSON.stringify(await task.thread()) + server.output + (await page.content());
      expect([value, ...tracker.oauth.issued].filter((secret) => shown.includes(secret))).toEqual([]);
    });

    await test.step("removing them", async () => {
      await page.getByRole("button", { name: "Actions for tracker" }).click();
      await page.getByRole("menuitem", { name: "Remove" }).click();
      await dialog.getByRole("button", { name: "Remove integration" }).click();
      await expect(page.getByText("No integrations")).toBeVisible();
      await page.getByRole("link", { name: "Secrets" }).click();
      await page.getByRole("button", { name: "Remove API_KEY" }).click();
      await dialog.getByRole("button", { name: "Remove secret" }).click();
      await expect(page.getByText("No secrets")).toBeVisible();
    });

    await Promise.all([site, tracker].map(({ close }) => close()));
  },
);
