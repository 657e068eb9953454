import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { accessFor, type MachineAccess, readMachineAccess } from "./image-access.ts";

const here = { name: hostname(), securityOptions: [] };
const general = { http: "me:SECRET@127.0.0.1:3128", https: "http://me:SECRET@[::1]:3128", none: ".corp" };
const machine: MachineAccess = {
  proxies: { general },
  apt: { main: "http://localhost:3142/debian", options: [] },
  conda: { mirror: "https://conda.corp/t/SECRET/conda-forge", proxy: {} },
  authorities: "",
};

test("an engine on this machine builds in its network, and so reaches a proxy and a mirror on loopback", () => {
  const { system, programs } = accessFor(machine, here);
  const args = { http_proxy: `http://${general.http}`, https_proxy: general.https, no_proxy: ".corp" };
  expect([system, programs]).toMatchObject([0, 1].map(() => ({ network: "host", args })));
  expect(system.files["sources.list"]).toBe("deb http://localhost:3142/debian trixie main\n");
  expect(programs.files.condarc).toContain("- https://conda.corp/t/SECRET/conda-forge\n");
});

test.each([
  { name: "docker-desktop", securityOptions: [] },
  { ...here, securityOptions: ["name=rootless"] },
  { ...here, securityOptions: ["name=userns"] },
])("an engine with another loopback is given no address on this one: %j", (engine) => {
  const { system, programs } = accessFor(machine, engine);
  expect(system.network).toBe("default");
  expect(system.args).toEqual({ no_proxy: ".corp" });
  expect(system.files["apt.conf"]).not.toContain("sources.list");
  expect(programs.files.condarc).toContain("conda.corp");
});

test("a tool's own proxy comes before the general one, and no password is in a file that the image keeps", () => {
  const options = ['Acquire::http::Proxy "http://me:SECRET@apt.corp";', 'Acquire::http::Proxy::near.corp "DIRECT";'];
  const conda = { proxy: { https: "socks5h://conda.corp:1080" } };
  const { system, programs } = accessFor({ ...machine, apt: { options }, conda }, here);
  expect(system.args).toMatchObject({ http_proxy: "http://me:SECRET@apt.corp" });
  expect(programs.args).toMatchObject({ https_proxy: "socks5h://conda.corp:1080" });
  expect(system.files["apt.conf"]).toContain(options[1]);
  expect(JSON.stringify(system.files)).not.toContain("SECRET");
});

test("a Debian mirror whose address holds a password is left out, since the image would keep it", () => {
  const apt = { main: "https://me:SECRET@apt.corp/debian", security: "https://SECRET@apt.corp/security", options: [] };
  const { files } = accessFor({ ...machine, apt }, here).system;
  expect(JSON.stringify(files)).not.toContain("SECRET");
  expect(files["apt.conf"]).not.toContain("sources.list");
});

test("Docker's own proxies come first, and an authority is passed on without its key", async () => {
  const HOME = await mkdtemp(join(tmpdir(), "deskhand-access-"));
  onTestFinished(() => rm(HOME, { recursive: true }));
  const pem = (kind: string) => `-----BEGIN ${kind}-----\r\nb3Vycw==\r\n-----END ${kind}-----`;
  const proxies = { default: { httpsProxy: "http://any.corp" }, "tcp://far:2376": { httpsProxy: "http://far.corp" } };
  await writeFile(join(HOME, "config.json"), JSON.stringify({ auths: {}, proxies }));
  await writeFile(join(HOME, "ours.pem"), `${pem("PRIVATE KEY")}\n${pem("CERTIFICATE")}`);
  await writeFile(join(HOME, ".condarc"), `\uFEFFssl_verify: ${HOME}/ours.pem # ours\r\n`);
  const env = { HOME, DOCKER_CONFIG: HOME, https_proxy: "http://general.corp" };
  const programsOn = async (host: string) => accessFor(await readMachineAccess(host, env), here).programs;

  expect((await programsOn("tcp://far:2376")).args).toEqual({ https_proxy: "http://far.corp" });
  const { args, files } = await programsOn("unix:///var/run/docker.sock");
  expect(args).toEqual({ https_proxy: "http://any.corp" });
  expect(files["authorities.pem"]).toContain(pem("CERTIFICATE"));
  expect(files["authorities.pem"]).not.toContain("PRIVATE KEY");
});
