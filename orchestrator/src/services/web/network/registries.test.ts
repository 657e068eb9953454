import { once } from "node:events";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rootCertificates } from "node:tls";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { authorityOf } from "../../../base/egress/address.ts";
import { createClient } from "../../../base/egress/client.ts";
import { createLog } from "../../../base/log.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { findProgram } from "../../../host/programs/command.ts";
import { parsePipConfig } from "./pip.ts";
import { createRegistries } from "./registries.ts";

const COMPANY = "-----BEGIN CERTIFICATE-----\nQ29tcGFueQ==\n-----END CERTIFICATE-----\n";

/** It has only the programs that are named. */
async function machine(
  files: (root: string) => Record<string, string>,
  programs = ["npm", "node"],
  variables = {},
  askImage?: (command: string[]) => Promise<string>,
) {
  const root = await mkdtemp(join(tmpdir(), "deskhand-registries-"));
  onTestFinished(() => rm(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files(root))) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
  for (const name of programs) await symlink(findProgram(name) ?? name, join(root, name));
  const env = { ...variables, PATH: root, HOME: root, npm_config_globalconfig: join(root, "none") };
  const registries = createRegistries({
    env,
    log: createLog("silent"),
    etc: root,
    cache: root,
    onLearnt() {},
    askImage,
    send: createClient(readSettings({}).proxy),
  });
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
    variables: {},
    homeFiles: {},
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
  expect((await machine(() => files, [])).found).toMatchObject({ npm: null, apt: null, aptSecurity: null });
});

test("the image's own pip and apt name the registries that the server cannot, and only those", async () => {
  const askImage = async ([program]: string[]) =>
    program === "python3" ? "https://index.example/simple https://files.example" : "http://debian.example/debian/";
  const bare = await machine(() => ({ "os-release": "ID=fedora\n" }), [], {}, askImage);
  expect(bare.hosts).toEqual(new Set(["index.example:443", "files.example:443", "debian.example:80"]));

  const files = {
    "os-release": "ID=debian\n",
    "apt/sources.list": "deb http://apt.corp/ stable main",
    "pip.conf": "[global]\nindex-url = https://pip.corp/simple\n",
  };
  expect((await machine(() => files, [], {}, askImage)).hosts).toEqual(new Set(["apt.corp:80", "pip.corp:443"]));
});

test("the mirrors of Go, Cargo, Maven and conda are found as people save them, with no tool and no credential", async () => {
  const index = createServer((_, reply) => reply.end('{"dl":"https://crates.corp/files/{crate}"}')).listen(
    0,
    "127.0.0.1",
  );
  onTestFinished(() => void index.close());
  await once(index, "listening");
  const cargoHost = `127.0.0.1:${(index.address() as AddressInfo).port}`;
  const files = {
    ".config/go/env": "GOPROXY=https://me:SECRET@go.corp/all|spare.corp,direct \nGOSUMDB=off\n",
    ".cargo/config.toml": `# Ours\n[source.crates-io]\nreplace-with = "corp"\n[registries.corp]\nindex = "sparse+http://me:SECRET@${cargoHost}/index/"\ntoken = "SECRET"\n`,
    ".m2/settings.xml": `<settings>
      <servers><server><id>corp</id><password>SECRET</password></server></servers>
      <mirrors>
        <!-- <mirror><id>old</id><url>https://old.corp/</url><mirrorOf>*</mirrorOf></mirror> -->
        <mirror><id>corp</id><url> https://me:SECRET@maven.corp/all/ </url><mirrorOf>*,!own</mirrorOf></mirror>
      </mirrors>
      <profiles>
        <profile><id>on</id><repositories><repository><id>own</id><url>https://own.corp/</url></repository></repositories></profile>
        <profile><id>off</id><repositories><repository><id>a</id><url>https://off.corp/</url></repository></repositories></profile>
      </profiles>
      <activeProfiles><activeProfile>on</activeProfile></activeProfiles>
    </settings>`,
    "maven/settings.xml": "<mirror><id>no-http</id><url>http://0.0.0.0/</url><blocked>true</blocked></mirror>",
    ".condarc": "channels:\n  - defaults\n  - https://me:SECRET@conda.corp/t/SECRET/conda-forge/ # ours\n",
  };
  const onWindows = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  const { found, hosts } = await machine(() => files, [], { GOPRIVATE: "git.corp/*" });
  expect(await machine(() => Object.fromEntries(onWindows), [], { GOPRIVATE: "git.corp/*" })).toEqual({ found, hosts });

  expect(JSON.stringify(found)).not.toContain("SECRET");
  expect(found.variables).toEqual({
    GOPROXY: "https://go.corp/all|https://spare.corp/,direct",
    GOSUMDB: "off",
    GOPRIVATE: "git.corp/*",
    MVNW_REPOURL: "https://maven.corp/all",
  });
  expect(found.homeFiles).toEqual({
    ".mambarc": expect.stringContaining("- https://conda.corp/conda-forge\n"),
    ".cargo/config.toml": expect.stringContaining(`registry = "sparse+http://${cargoHost}/index/"`),
    ".m2/settings.xml": expect.stringContaining("<url>https://maven.corp/all/</url><mirrorOf>*,!own</mirrorOf>"),
    ".gradle/init.d/deskhand.gradle": expect.stringContaining("'https://maven.corp/all/'"),
  });
  const names = ["go", "spare", "crates", "maven", "own", "conda"];
  expect(hosts).toEqual(new Set([cargoHost, ...names.map((name) => `${name}.corp:443`)]));
});

test("a token in a mirror's path is withheld, and the names beside it are not", async () => {
  const names = "api/pypi/python3-packages_2027/CompanyPackages2027/20270101T000000Z";
  const { found, hosts } = await machine(() => ({}), [], {
    PIP_INDEX_URL: `https://pip.corp/aB3dSECRETkL9mN0/${names}/`,
    GOPROXY: "https://go.corp/auth/0f8fad5b-d9cb-469f-a165-70867728950e/go",
  });
  expect(found.pip?.PIP_INDEX_URL).toBe(`https://pip.corp/token-withheld-by-deskhand/${names}/`);
  expect(found.variables).toEqual({ GOPROXY: "https://go.corp/auth/token-withheld-by-deskhand/go" });
  expect(hosts).toEqual(new Set(["pip.corp:443", "go.corp:443"]));
});

test("settings that cannot be parsed name no mirror", async () => {
  const broken = [".config/go/env", ".cargo/config.toml", ".m2/settings.xml", ".condarc"].map((path) => [
    path,
    "<mirror>[: {",
  ]);
  const { found, hosts } = await machine(() => Object.fromEntries(broken), []);
  expect([found.variables, found.homeFiles, hosts.size]).toEqual([{}, {}, 0]);
});

test("pip's settings are read back whatever stands around them", () => {
  const noise = fc.array(fc.oneof(fc.string(), fc.constantFrom("[", "]", "=", ":", "\n", " ", "\r", "#")));
  const property = fc.property(noise, fc.webUrl(), (parts, url) => {
    const values = parsePipConfig(`${parts.join("")}\n[global]\r\nIndex_URL = ${url}\r\n`);
    expect(values.get("global.index-url")).toBe(url.trim());
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
