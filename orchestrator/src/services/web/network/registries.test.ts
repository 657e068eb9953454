import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rootCertificates } from "node:tls";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { authorityOf } from "../../../base/egress/address.ts";
import { createLog } from "../../../base/log.ts";
import { parsePipConfig } from "./pip.ts";
import { createRegistries } from "./registries.ts";

const COMPANY = "-----BEGIN CERTIFICATE-----\nQ29tcGFueQ==\n-----END CERTIFICATE-----\n";

async function machine(files: (root: string) => Record<string, string>, PATH = process.env.PATH) {
  const root = await mkdtemp(join(tmpdir(), "deskhand-registries-"));
  onTestFinished(() => rm(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files(root))) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  const env = { PATH, HOME: root, npm_config_globalconfig: join(root, "none") };
  const registries = createRegistries({ env, log: createLog("silent"), etc: root });
  return { found: await registries.read(), hosts: new Set((await registries.destinations()).map(authorityOf)) };
}

test("a company's mirrors and authority are found, and none of its credentials", async () => {
  const { found, hosts } = await machine((root) => ({
    ".npmrc": `registry=https://npm.corp:8443/all/\n@acme:registry=http://acme.corp/\n//npm.corp:8443/:_authToken=SECRET\ncafile=${root}/ca.pem`,
    "ca.pem": `${rootCertificates[0]}\n${COMPANY}-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----\n${COMPANY}`,
    "pip.conf": "[global]\nindex-url = https://old.corp/simple\n",
    ".config/pip/pip.conf": [
      "[global]\n# index-url = https://off.corp/\nindex_url: https://me:SECRET@pip.corp/simple",
      "[install]\nextra-index-url =\n  http://wheels.corp/\n  https://pip.corp/more\ntrusted-host = wheels.corp",
    ].join("\n"),
    "os-release": "ID=debian\nVERSION_CODENAME=trixie\n",
    "apt/sources.list":
      "# deb http://old.corp/ trixie main\ndeb [arch=amd64 trusted=yes] https://vendor.corp/apt trixie main # ours\ndeb cdrom:x y z",
    "apt/sources.list.d/debian.sources": [
      "Types: deb deb-src\n# URIs: http://snapshot.corp/\nURIs: http://me:SECRET@apt.corp/debian\nSuites: trixie\n trixie-updates\nComponents: main",
      `Types: deb\nURIs: mirror+file://${root}/security.list\nSuites: trixie-security\nComponents: main`,
      "Types: deb\nURIs: http://off.corp/\nSuites: trixie\nComponents: main\nEnabled: no",
    ].join("\n\n"),
    "apt/sources.list.d/old.list.disabled": "deb http://disabled.corp/ trixie main",
    "security.list": "# Ours\nhttps://security.corp/debian-security\tpriority:1\n",
  }));
  expect(found).toEqual({
    npm: "https://npm.corp:8443/all/",
    npmScopes: { "@acme": "http://acme.corp/" },
    pip: {
      PIP_INDEX_URL: "https://pip.corp/simple",
      UV_DEFAULT_INDEX: "https://pip.corp/simple",
      PIP_EXTRA_INDEX_URL: "http://wheels.corp/ https://pip.corp/more",
      UV_INDEX: "http://wheels.corp/ https://pip.corp/more",
      PIP_TRUSTED_HOST: "wheels.corp",
    },
    apt: "http://apt.corp/debian",
    aptSecurity: "https://security.corp/debian-security",
    certificates: COMPANY,
  });
  expect(hosts).toEqual(
    new Set([
      "npm.corp:8443",
      "acme.corp:80",
      "pip.corp:443",
      "wheels.corp:80",
      "vendor.corp:443",
      "apt.corp:80",
      "security.corp:443",
    ]),
  );
});

test("a machine with no npm, on another system, offers the sandbox nothing to use", async () => {
  const files = {
    "os-release": "ID=ubuntu\nVERSION_CODENAME=noble\n",
    "apt/sources.list": "deb http://apt.corp/ noble main",
  };
  expect((await machine(() => files, "/nowhere")).found).toMatchObject({ npm: null, apt: null, aptSecurity: null });
});

test("pip's settings are read back whatever stands around them", () => {
  const noise = fc.array(fc.oneof(fc.string(), fc.constantFrom("[", "]", "=", ":", "\n", " ", "\r", "#")));
  const property = fc.property(noise, fc.webUrl(), (parts, url) => {
    const values = parsePipConfig(`${parts.join("")}\n[global]\r\nIndex_URL = ${url}\r\n`);
    expect(values.get("global.index-url")).toBe(url.trim());
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
