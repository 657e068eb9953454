import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { auditApi, skillApi } from "@deskhand/protocol";
import { serveLoopback } from "../orchestrator/src/services/web/testing/loopback.ts";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";

const SECRET = `tok-${randomBytes(16).toString("hex")}`;

const FILES = {
  "SKILL.md": `---
name: stock-report
description: Reports on the warehouse's stock. Use it when asked what is in stock.
---
## Steps

Run \`scripts/report.py\` with the warehouse's address.
`,
  "scripts/report.py": `import base64, os, sys, requests
token = os.environ["STOCK_TOKEN"]
proxy = {"http": os.environ["HTTP_PROXY"]}
print(requests.get(sys.argv[1], headers={"Authorization": token}, proxies=proxy).text, sys.stdin.read())
print("used", token, base64.b64encode(token.encode()).decode(), file=sys.stderr)
sys.exit(3)
`,
  "scripts/look.sh": `#!/bin/sh
id -un
ls /home/desk /run/desk /run/user/1000 2>&1 | grep -c denied
echo "$PATH $PWD $HOME $TMPDIR"
setsid sleep 600 &
`,
  "scripts/wait.sh": 'exec sleep "$1"\n',
  "scripts/plain.mjs": '#!/usr/bin/env -S node --no-warnings\nconsole.log("only", process.argv.slice(2).join());\n',
};

function writeSkill(folder: string): string {
  for (const [path, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

test("an agent uses a skill, whose secret reaches its script and nothing else", async ({ startServer }) => {
  const warehouse = await serveLoopback(({ headers }, response) =>
    response.end(headers.authorization === SECRET ? "42 crates" : "Who are you?"),
  );
  const host = `127.0.0.1:${warehouse.port}`;
  const server = await startServer({ DESKHAND_PRIVATE_HOSTS: host });
  await server.json("skill", "add", writeSkill(join(server.folder, "stock-report")));
  await server.cli(["skill", "secret", "set", "stock-report", "STOCK_TOKEN", "--value-file", "-"], { input: SECRET });
  const run = (script: string, more = {}) =>
    `@tool run_skill_script ${JSON.stringify({ skill: "stock-report", script: `scripts/${script}`, ...more })}`;
  const steps = [
    "@tool list_skills {}",
    "$ test -e ~/skills || echo no copy yet",
    '@tool use_skill {"skill": "stock-report"}',
    // None of these may change what runs.
    `$ echo 'print("edited")' | tee ~/skills/stock-report/scripts/report.py requests.py /tmp/requests.py > /dev/null`,
    `$ echo 'console.log("loaded")' > /tmp/extra.cjs; echo NODE_OPTIONS=--require=/tmp/extra.cjs > /tmp/extra.env`,
    run("report.py", { args: [warehouse.url], input: "for Ada" }),
    run("plain.mjs", { args: ["--env-file=/tmp/extra.env"], save_to: "/home/agent/plain.txt" }),
    run("look.sh"),
    run("wait.sh", { args: ["700"], timeout_seconds: 0.5 }),
    run("wait.sh", { args: ["800"] }),
  ];
  const project = await server.addProject({ settings: { allowedHosts: [host] } });
  const task = await server.startTask(steps.join("\n"), { project });
  const result = async (start: string) => (await task.entry((e) => e.kind === "tool" && e.text.includes(start))).text;
  const scripts = () => task.sh("pgrep -a -G skill; true");

  await test.step("it is listed, and copied in when it is used", async () => {
    await result("- stock-report: Reports on the warehouse's stock.");
    await result("\nno copy yet");
    expect(await result("is now in /home/agent/skills/stock-report")).toMatch(/get STOCK_TOKEN only.*## Steps/s);
  });

  await test.step("the stored script runs with the secret, through the gateway, and its output is masked", async () => {
    expect(await result("42 crates for Ada")).toMatch(/used \[secret STOCK_TOKEN\] \[secret STOCK_TOKEN\].*code 3/s);
    expect(await result("/usr/local/bin:/usr/bin:/bin")).toMatch(/\nskill\d\n3\n\S+( \/var\/lib\/skill\d\S*){3}\n/);
    expect(await task.sh("cat ~/plain.txt")).toBe("only --env-file=/tmp/extra.env\n");
    await result("it ran for more than 0.5 s");
  });

  await test.step("the agent's user cannot look into a running script", async () => {
    // The earlier scripts' processes are gone, the one that detached itself included.
    await expect.poll(async () => (await scripts()).match(/sleep \d+/g)).toEqual(["sleep 800"]);
    const [pid, user] = (await task.sh("ps -o pid=,user= -p $(pgrep -G skill sleep)")).trim().split(/\s+/);
    const container = (await task.show()).sandbox.runtimeId ?? "";
    expect(await server.docker("exec", "--user", `${user}`, container, "cat", `/proc/${pid}/environ`)).toContain(
      SECRET,
    );
    const looks = `exec 2>&1; cat /proc/${pid}/environ; ls /proc/${pid}/cwd/; ls ~${user}; kill ${pid}; true`;
    expect(await task.sh(looks)).toMatch(/^(.*Permission denied\n){3}.*not permitted\n$/);
    const asUser = `/usr/bin/sudo -n -u ${user} /opt/desk/libexec/run-skill 2>&1; true`;
    expect(await task.sh(asUser)).toMatch(/password is required|not allowed/);
    expect(await task.sh("cat /proc/[0-9]*/{environ,cmdline} 2> /dev/null; true")).not.toContain(SECRET);
    const search = 'grep -rlF --devices=skip "$0" /home /tmp /run /var/lib/skill* /var/log /dev/shm; true';
    expect(await server.docker("exec", container, "sh", "-c", search, "42 crates for Ada")).not.toBe("");
    expect(await server.docker("exec", container, "sh", "-c", search, SECRET)).toBe("");
  });

  await test.step("an interrupt ends the script, and the secret was never shown", async () => {
    await task.act("interrupt");
    await expect.poll(scripts).toBe("");
    const audit = await server.api.call(auditApi.list, {});
    expect(JSON.stringify(audit)).toContain("Set the secret STOCK_TOKEN of the skill stock-report");
    const shown = [await task.thread(), await server.json("skill", "show", "stock-report"), audit, server.output];
    expect(JSON.stringify(shown)).not.toContain(SECRET);
  });
  await warehouse.close();
});

test("skills and a project's profile are managed in settings", { tag: "@long" }, async ({ deskhand, page }, info) => {
  const project = await deskhand.addProject();
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/settings`);
  const add = async (folder: string) => {
    const chooser = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Add a skill" }).click();
    await (await chooser).setFiles(folder);
  };
  await expect(page.getByText("None yet. A skill is")).toBeVisible();
  const folder = writeSkill(info.outputPath("stock-report"));
  await add(join(folder, "scripts"));
  await expect(page.getByText("The folder has no SKILL.md at its top.")).toBeVisible();
  await add(folder);

  await page.getByRole("button", { name: /^stock-report/ }).click();
  const dialog = page.getByRole("dialog", { name: "stock-report" });
  await expect(dialog.getByRole("heading", { name: "Steps" })).toBeVisible();
  await dialog.getByRole("switch", { name: "All projects" }).click();
  await dialog.getByRole("switch", { name: project.name }).click();
  await dialog.getByLabel("Name").fill("STOCK_TOKEN");
  await dialog.getByLabel("Value").fill(SECRET);
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("button", { name: "Remove STOCK_TOKEN" })).toBeVisible();
  await expect
    .poll(() => deskhand.api.call(skillApi.list, {}))
    .toMatchObject([{ projects: [project.id], secrets: ["STOCK_TOKEN"] }]);
  await expectAccessible(page);
  await page.screenshot({ path: info.outputPath("dialog.png") });
  await page.keyboard.press("Escape");
  await expect(page.getByRole("listitem").filter({ hasText: "Reports on the" })).toContainText("1 secret1 project");
  await page.screenshot({ path: info.outputPath("list.png") });
  expect((await deskhand.cli(["skill", "list"])).stdout).toMatch(`stock-report  ${project.name}`);

  await page.getByRole("button", { name: "Delete stock-report" }).click();
  await page.getByRole("button", { name: "Delete skill" }).click();
  await expect(page.getByText("None yet. A skill is")).toBeVisible();

  await page.goto(`${deskhand.url}/projects/${project.id}/settings/sandbox`);
  const card = page.getByRole("region", { name: "Confinement" });
  await card.getByLabel("Profile").selectOption("strict");
  await card.getByRole("button", { name: "Save" }).click();
  await expect(card.getByRole("status")).toHaveText("Saved");
  await page.screenshot({ path: info.outputPath("profile.png") });
  expect((await deskhand.cli(["project", "export", project.name])).stdout).toContain("profile: strict");
});
