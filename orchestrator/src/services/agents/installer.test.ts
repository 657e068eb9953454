import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type AgentDescriptor, agents } from "@deskhand/protocol";
import { afterAll, expect, test, vi } from "vitest";
import { createInstaller } from "./installer.ts";

const folder = mkdtempSync(join(tmpdir(), "deskhand-agents-"));
const scriptRan = join(folder, "script-ran");

const manifests: Record<string, object> = {
  pilot: {
    scripts: { postinstall: `touch ${scriptRan}` },
    optionalDependencies: { "pilot-linux-arm64": "1.0.0", "pilot-linux-x64": "1.0.0", "pilot-darwin-arm64": "1.0.0" },
  },
  "pilot-linux-arm64": { os: ["linux"], cpu: ["arm64"] },
  "pilot-linux-x64": { os: ["linux"], cpu: ["x64"] },
  "pilot-darwin-arm64": { os: ["darwin"], cpu: ["arm64"] },
};

const downloads: string[] = [];
let refusing = false;

const registry = createServer((request, response) => {
  const [, name = "", tarball] = (request.url ?? "").split("/");
  const manifest = { name, version: "1.0.0", ...manifests[name] };
  if (refusing || !manifests[name]) return void response.writeHead(403).end();
  if (!tarball) {
    const dist = { tarball: `http://${request.headers.host}/${name}/${name}.tgz` };
    return void response.end(JSON.stringify({ name, versions: { "1.0.0": { ...manifest, dist } } }));
  }
  downloads.push(name);
  mkdirSync(join(folder, "package"), { recursive: true });
  writeFileSync(join(folder, "package/package.json"), JSON.stringify(manifest));
  response.end(execFileSync("tar", ["-cz", "package"], { cwd: folder }));
}).listen(0, "127.0.0.1");
await once(registry, "listening");

for (const name of Object.keys(process.env).filter((each) => /^npm_config_|_proxy$/i.test(each)))
  vi.stubEnv(name, undefined);
vi.stubEnv("HOME", folder);
vi.stubEnv("npm_config_registry", `http://127.0.0.1:${(registry.address() as AddressInfo).port}`);

afterAll(() => {
  vi.unstubAllEnvs();
  registry.close();
  rmSync(folder, { recursive: true, force: true });
});

const pilot: AgentDescriptor = { ...agents[0], name: "pilot", label: "Pilot", packages: { pilot: "1.0.0" } };
const open = () => createInstaller({ cache: join(folder, "cache"), bus: { publish() {} } });

test("an agent is installed once, for the sandbox's platform, with no script run, and after a refusal", async () => {
  const installer = open();
  expect((await installer.status(pilot)).state).toBe("absent");

  refusing = true;
  await expect(installer.ensure(pilot, "arm64")).rejects.toThrow(/Pilot could not be installed.*403/s);
  expect(await installer.status(pilot)).toMatchObject({ state: "failed", problem: expect.stringContaining("403") });

  refusing = false;
  const heard = vi.fn();
  const [path] = await Promise.all([installer.ensure(pilot, "arm64", heard), installer.ensure(pilot, "arm64")]);
  expect(heard).toHaveBeenCalled();
  const files = execFileSync("tar", ["-tf", path], { encoding: "utf8" }).match(/^.*\/package\.json$/gm);
  expect(files?.sort()).toEqual(["pilot-linux-arm64/package.json", "pilot/package.json"]);
  expect(downloads.sort()).toEqual(["pilot", "pilot-linux-arm64"]);
  expect(existsSync(scriptRan)).toBe(false);
  expect(await installer.status(pilot)).toMatchObject({ state: "installed", problem: null });

  // A later server needs no registry.
  refusing = true;
  expect(await open().ensure(pilot, "arm64")).toBe(path);
}, 120_000);
