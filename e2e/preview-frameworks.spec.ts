import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "./testing/fixtures.ts";
import { ask, enter, linkTo, openPane, startApp } from "./testing/previews.ts";

/** With the versions that Deskhand itself is built and tested with. */
function manifest(...names: string[]): string {
  const { resolve } = createRequire(import.meta.url);
  const versionOf = (name: string) => JSON.parse(readFileSync(resolve(`${name}/package.json`), "utf8")).version;
  return JSON.stringify({
    type: "module",
    dependencies: Object.fromEntries(names.map((name) => [name, versionOf(name)])),
  });
}

const apps = [
  {
    name: "Vite",
    port: 5173,
    command: "npx vite",
    edited: "title.js",
    files: {
      "package.json": manifest("vite"),
      "index.html": '<h1></h1><button>Add</button><output>0</output><script type="module" src="/main.js"></script>',
      "title.js": 'document.querySelector("h1").textContent = "Old shop";\nimport.meta.hot.accept();\n',
      "main.js": `import "./title.js";
document.querySelector("button").onclick = () => document.querySelector("output").value++;`,
    },
  },
  {
    name: "Next.js",
    port: 3000,
    command: "NEXT_TELEMETRY_DISABLED=1 npx next dev",
    edited: "app/page.js",
    files: {
      "package.json": manifest("next", "react", "react-dom"),
      "app/layout.js": "export default function Layout({ children }) { return <html><body>{children}</body></html>; }",
      "app/actions.js": '"use server";\nexport async function add(count) { return count + 1; }\n',
      "app/page.js": `"use client";
import { useState } from "react";
import { add } from "./actions.js";
export default function Page() {
  const [count, setCount] = useState(0);
  const click = async () => setCount(await add(count));
  return <><h1>Old shop</h1><button onClick={click}>Add</button><output>{count}</output></>;
}`,
    },
  },
];

for (const { name, port, command, edited, files } of apps) {
  test(`an agent's edit of a ${name} app shows in its preview with no reload`, { tag: "@long" }, async ({
    deskhand,
    page,
  }) => {
    test.slow();
    const script = `npm install --no-audit --no-fund\n${command} &`;
    const task = await startApp(deskhand, { ...files, ".gitignore": "node_modules\n.next\n" }, script);
    await linkTo(task, port);
    const app = await openPane(page, task, port);
    await expect(app.getByRole("heading", { name: "Old shop" })).toBeVisible();
    const count = app.locator("output");
    // A click does nothing until the page's scripts have run.
    await expect(async () => {
      await app.getByRole("button", { name: "Add" }).click();
      await expect(count).not.toHaveText("0", { timeout: 5000 });
    }).toPass();
    const body = await app.locator("body").elementHandle();

    await task.say(`@edit ${edited} "Old shop" "New shop"`);
    await expect(app.getByRole("heading", { name: "New shop" })).toBeVisible();
    await expect(count).not.toHaveText("0");
    expect(await body?.evaluate(({ isConnected }) => isConnected)).toBe(true);
  });
}

test("a port that Docker publishes inside the sandbox has a preview", { tag: "@long" }, async ({ deskhand }) => {
  const script = `set -eu
sudo apt-get update && sudo apt-get install -y -qq busybox-static
mkdir -p /tmp/root && cp /usr/bin/busybox /tmp/root && echo "In a container" > /tmp/root/index.html
tar -C /tmp/root -c . | docker import - shop
docker run --detach --publish 8080:80 shop /busybox httpd -f -p 80`;
  const task = await startApp(deskhand, { "README.md": "# Shop\n" }, script);
  const { origin, cookie } = await enter(await linkTo(task, 8080));
  expect(await deskhand.json("task", "ports", task.id)).toMatchObject([{ port: 8080, program: "docker" }]);
  await expect.poll(async () => (await ask(origin, { cookie })).body).toBe("In a container\n");
});
