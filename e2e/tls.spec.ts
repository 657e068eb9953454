import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { installPackages, missingPackages } from "../orchestrator/src/host/programs/system-packages.ts";
import { CHECKOUT } from "./testing/command.ts";
import { expect, test } from "./testing/fixtures.ts";

test.use({ ignoreHTTPSErrors: true });

test("behind the manual's reverse proxy, signing in and live updates work over TLS @long", async ({
  startServer,
  page,
}) => {
  await installPackages(missingPackages({ caddy: "caddy" }), () => {});
  const DESKHAND_URL = `https://localhost:${randomInt(15_000, 20_000)}`;
  const server = await startServer({ DESKHAND_URL });
  // For localhost, Caddy signs a certificate itself. These keep it from touching the machine.
  const options = ["admin off", "skip_install_trust", "auto_https disable_redirects", "default_bind 127.0.0.1"];
  const config = join(server.folder, "Caddyfile");
  writeFileSync(config, `{\n${options.join("\n")}\n}\nimport "${join(CHECKOUT, "deploy/Caddyfile")}"\n`);
  const env = { PATH: process.env.PATH, HOME: server.folder, DESKHAND_URL, DESKHAND_PORT: server.env.DESKHAND_PORT };
  const caddy = spawn("caddy", ["run", "--config", config], { env, stdio: "ignore" });
  const exited = once(caddy, "exit");
  try {
    const link = /https:\S+sign-in\S+/.exec(server.output)?.[0] ?? "";
    await expect(() => page.goto(link)).toPass({ timeout: 90_000 });
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
    await expect(page.getByRole("button", { name: "Try the demo" })).toBeVisible();
    const { name } = await server.addProject();
    await expect(page.getByRole("link", { name }).first()).toBeVisible();
  } finally {
    caddy.kill();
    await exited;
  }
});
