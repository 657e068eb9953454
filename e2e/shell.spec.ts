import { BUILT_IN_PROJECT, startupApi } from "@deskhand/protocol";
import { realAgents, turn } from "./testing/agents.ts";
import { expect, test } from "./testing/fixtures.ts";
import type { TestServer } from "./testing/server.ts";

const TMUX = "tmux -S /run/user/1000/desk/tmux.sock";
const ACTIVATE = "python3 -m venv --without-pip ~/venv && . ~/venv/bin/activate\nexport STAGE='two words'\n";
const PROBE = 'echo "$STAGE in $(command -v python)"';
const PROBED = "two words in /home/agent/venv/bin/python";

async function projectWithScript(server: TestServer, script: string, settings = {}) {
  const project = await server.addProject({ settings });
  project.upstream.commit("helix-specs", { ".helix/startup.sh": script });
  return project;
}

for (const { name, label } of realAgents) {
  test(`${label}'s commands have what the startup script exported, and wait for no editor @long`, async ({
    deskhand,
  }) => {
    test.slow();
    const project = await projectWithScript(deskhand, `sleep 5\n${ACTIVATE}`, { startupHoldSeconds: 120 });
    const task = await deskhand.startTask(`$ ${PROBE} > ~/seen`, { project, agent: name });
    await task.settled();
    expect(await task.sh("cat ~/seen")).toBe(`${PROBED}\n`);

    await task.sh("echo ours > README.md && git commit -qam Ours");
    await task.sh(
      "git switch -qc theirs HEAD~ && echo theirs > README.md && git commit -qam Theirs && git switch -q -",
    );
    await turn(task, "$ git rebase theirs; echo both > README.md && git add -A && git rebase --continue");
    expect(await task.sh("git log -2 --format=%s; git branch --show-current")).toBe(`Ours\nTheirs\n${task.branch}\n`);
  });
}

test("the shells and task exec have the project's variables and the script's exports @long", async ({ deskhand }) => {
  const variables = [{ name: "PATH", value: "/home/agent/tools:$PATH" }];
  const script = `set -euxo pipefail\ntrap 'echo bye' EXIT\nmkdir -p ~/made && touch "$_/here"\n${ACTIVATE}unset PAGER\n`;
  const project = await projectWithScript(deskhand, `${script}exec sleep 900\n`, { variables });
  const task = await deskhand.startTask("Hello", { project });
  await task.settled();

  await test.step("even from a script that never returns, which runs as it would anywhere", async () => {
    await expect.poll(() => task.sh(PROBE)).toBe(`${PROBED}\n`);
    expect(await task.sh("ls ~/made; printenv PAGER; echo $PATH")).toMatch(
      /^here\n.*:\/home\/agent\/tools:.*\/usr\/bin/,
    );
    expect((await deskhand.cli(["task", "exec", task.id, "--", "printenv", "STAGE"])).stdout).toBe("two words\n");
    expect(await task.sh("STAGE=mine bash -c 'echo $STAGE'")).toBe("mine\n");
    expect(await task.sh("cat ~/.local/state/deskhand/startup.log")).not.toContain("desk_");
  });

  await test.step("a person's shell has them too, and an editor", async () => {
    await task.sh(`${TMUX} send-keys -t 'desk:.{bottom}' '{ ${PROBE}; echo $EDITOR; } > ~/typed' Enter`);
    await expect.poll(() => task.sh("cat ~/typed; true")).toBe(`${PROBED}\nnano\n`);
  });

  await test.step("a script for sh passes them on when it ends", async () => {
    project.upstream.commit("helix-specs", { ".helix/startup.sh": "#!/bin/sh -e\nexport STAGE='from\nsh'\nexit 3\n" });
    await deskhand.api.call(startupApi.rerun, { task: task.id });
    await task.until(({ sandbox }) => sandbox.startup?.exitCode === 3);
    expect(await task.sh(PROBE)).toBe("from\nsh in /usr/bin/python\n");
  });

  await test.step("npm installs under the home, with nothing set that nvm refuses", async () => {
    expect(await task.sh("npm prefix -g")).toBe("/home/agent/.local\n");
    expect(await task.sh("env | grep -i '^\\(npm_config_\\)\\?prefix='; cat ~/.npmrc 2> /dev/null; true")).toBe("");
  });

  await test.step("a chart has every letter of a Japanese label", async () => {
    const chart = `import matplotlib.pyplot as p; p.title("売上の推移"); p.savefig("/tmp/chart.png")`;
    expect(await task.sh(`python -W error::UserWarning -c '${chart}' 2>&1 && echo drawn`)).toBe("drawn\n");
  });
});

test("a repository's Playwright tests run @long", async ({ deskhand }) => {
  const spec = `import { test, expect } from "@playwright/test";
    test("adds", async ({ page }) => expect(await page.evaluate("6 * 7")).toBe(42));`;
  const upstream = deskhand.upstream({ "package.json": "{}", "sum.spec.mjs": spec });
  const task = await deskhand.startTask("Hello", { project: await deskhand.addProject({ upstream }) });
  await task.settled();
  await task.sh("npm install --no-audit @playwright/test");
  expect(await task.sh("use-installed-chromium && npx playwright test 2>&1")).toContain("1 passed");
  // As its installer asks for the browsers' libraries.
  expect(
    await task.sh("sudo -- sh -c 'apt-get update&& apt-get install -y --no-install-recommends hello' && hello"),
  ).toContain("Hello, world!");
});

test("Java fetches through the gateway with no set-up @long", async ({ deskhand }) => {
  const task = await deskhand.startTask("Hello");
  await task.settled();
  await task.sh("sudo apt-get install -qq default-jdk-headless");
  const read = "new String(java.net.URI.create(a[0]).toURL().openStream().readAllBytes())";
  const program = `class Get { public static void main(String[] a) throws Exception { System.out.print(${read}); } }`;
  const fetched = await task.sh(
    `echo '${program}' > /tmp/Get.java && java /tmp/Get.java "$(npm config get registry)ms"`,
  );
  expect(JSON.parse(fetched)).toMatchObject({ name: "ms" });
});

test("a task with no repository installs converters, and each converts a file @long", async ({ deskhand }) => {
  test.slow();
  const task = await deskhand.startTask("Hello", { project: { ...BUILT_IN_PROJECT, upstream: deskhand.upstream() } });
  await task.settled();
  await task.sh("pip install -q duckdb csvkit && sudo apt-get install -qq pandoc libreoffice-calc-nogui ocrmypdf");

  await task.sh(
    `printf 'fruit,count\\nfig,3\\n' > a.csv && python -c 'import duckdb; duckdb.read_csv("a.csv").write_parquet("a.parquet")'`,
  );
  expect(await task.sh("head -c 4 a.parquet; csvjson a.csv")).toBe('PAR1[{"fruit": "fig", "count": 3.0}]');
  expect(await task.sh("echo '*fig*' | pandoc -t html")).toBe("<p><em>fig</em></p>\n");

  const workbook = 'import openpyxl; w = openpyxl.Workbook(); w.active.append([6, 7, "=A1*B1"]); w.save("sum.xlsx")';
  const total = 'import openpyxl; print(openpyxl.load_workbook("out/sum.xlsx", data_only=True).active["C1"].value)';
  await task.sh(`python -c '${workbook}' && soffice --headless --convert-to xlsx --outdir out sum.xlsx`);
  expect(await task.sh(`python -c '${total}'`)).toBe("42\n");

  const scan =
    'import matplotlib.pyplot as p; p.figtext(.1, .5, "Invoice total", size=30); p.savefig("scan.jpg", dpi=200)';
  await task.sh(`python -c '${scan}' && ocrmypdf -q scan.jpg scan.pdf`);
  expect(await task.sh("pdftotext scan.pdf -")).toContain("Invoice total");
});
