import fc from "fast-check";
import { expect, test } from "vitest";
import { toolchainFileAt, toolchainFiles } from "./files.ts";
import { type RepositoryFiles, readToolchains } from "./read.ts";
import { chooseVersion, satisfies } from "./versions.ts";

const rangesOf = (...repositories: RepositoryFiles[]) =>
  Object.fromEntries(readToolchains(repositories).map(({ tool, range }) => [tool, range]));

const wrapper = (version: string) => `distributionUrl=https\\://builds.example/gradle-${version}-bin.zip\n`;

const cases: [RepositoryFiles, Record<string, string | null>][] = [
  [{ ".nvmrc": "# Ours\nv20\n" }, { node: "v20" }],
  [{ ".nvmrc": "lts/*\n" }, { node: "*" }],
  [{ ".nvmrc": "lts/Iron\n", "package.json": '{"engines":{"node":">=18"}}\n' }, { node: "20" }],
  [{ ".node-version": "22.11.0\n", ".tool-versions": "nodejs 18\n" }, { node: "22.11.0" }],
  [{ "package.json": '{"packageManager":"pnpm@9.1.0+sha512.ab"}\n', "pnpm-lock.yaml": "" }, { pnpm: "9.1.0" }],
  [{ "package.json": '{"name":"shop"}\n' }, {}],
  [{ "pnpm-lock.yaml": "lockfileVersion: '6.0'\n" }, { pnpm: "8" }],
  [{ "yarn.lock": "# yarn lockfile v1\n" }, { yarn: "1" }],
  [{ "yarn.lock": "__metadata:\n  version: 8\n" }, { yarn: "4" }],
  [
    { ".python-version": "3.11\n3.10\n", "uv.lock": "version = 1\n" },
    { python: "3.11", uv: "*" },
  ],
  [{ ".python-version": "pypy3.10\n" }, { python: null }],
  [{ "pyproject.toml": '[project]\nrequires-python = ">=3.9, !=3.9.1, <3.12"\n' }, { python: ">=3.9  <3.12" }],
  [{ "pyproject.toml": '[tool.poetry.dependencies]\npython = "~=3.10"\n' }, { python: "^3.10", poetry: "*" }],
  [
    { ".tool-versions": "golang 1.22.3 1.21.0 # two\njava temurin-17.0.9+9\nruby 3.3.0\n" },
    { go: "1.22.3", java: "17", ruby: "3.3.0" },
  ],
  [{ "go.mod": "module a\n\ngo 1.22\n\ntoolchain go1.23.4\n" }, { go: "~1.23.4" }],
  [{ "go.mod": "module a\ngo 1.13 // old\n" }, { go: ">=1.13" }],
  [{ "rust-toolchain.toml": '[toolchain]\nchannel = "1.80"\n', "Cargo.toml": "" }, { rust: "1.80" }],
  [{ "rust-toolchain": "stable\n" }, { rust: "*" }],
  [{ "rust-toolchain": "nightly-2024-01-01\n" }, { rust: null }],
  [{ "Cargo.toml": '[package]\nrust-version = "1.70"\n' }, { rust: ">=1.70" }],
  [{ "pom.xml": "<project><!-- <release>11</release> --></project>\n" }, { maven: "*", java: "21" }],
  [{ "pom.xml": `<jdk>17</jdk>\n<release>\${jdk}</release>\n` }, { maven: "*", java: "17" }],
  [{ "pom.xml": "<source>src/gen</source>\n<source>1.8</source>\n" }, { maven: "*", java: "11" }],
  [{ "build.gradle.kts": "languageVersion = JavaLanguageVersion.of(11)\n" }, { gradle: "8", java: "11" }],
  [{ "build.gradle": "sourceCompatibility = JavaVersion.VERSION_17\n" }, { gradle: "*", java: "17" }],
  [{ "gradle/wrapper/gradle-wrapper.properties": wrapper("7.6") }, { gradle: "7.6", java: "17" }],
  [
    {
      ".devcontainer/devcontainer.json":
        '// Ours\n{"image":"a.example/python:1-3.12-bookworm",\n"features":{"a.example/go:1":{"version":"1.23"},"a.example/aws:1":{},},}\n',
      "pyproject.toml": '[project]\nrequires-python = ">=3.9"\n',
    },
    { python: "3.12", go: "1.23" },
  ],
  [{ "web/.nvmrc": "18\n", ".nvmrc": "20\n", "examples/go.mod": "", "a/b/c/d/Cargo.toml": "" }, { node: "20" }],
];

test.each(cases)("%j names %j, however it was saved", (files, ranges) => {
  const savings = [
    (text: string) => text,
    (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    (text: string) => `\n${text.replaceAll("\n", " \t\n")}`,
    (text: string) => text.trimEnd(),
    (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").toString(),
  ];
  for (const save of savings) {
    expect(rangesOf(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)])))).toEqual(
      ranges,
    );
  }
});

test("the primary repository decides, and the others add to it", () => {
  expect(rangesOf({ "web/.nvmrc": "20" }, { ".nvmrc": "22", "Cargo.toml": "" })).toEqual({ node: "20", rust: "*" });
});

test("every kind of file is found at the top and in a folder", () => {
  for (const name of toolchainFiles.keys()) {
    expect([toolchainFileAt(name), toolchainFileAt(`api/${name}`)]).toEqual([0, 1].map((depth) => ({ name, depth })));
  }
});

test("any text gives each tool once, with a range that can be used, in whatever order the files come", () => {
  const pieces = cases.flatMap(([files]) => Object.values(files).flatMap((text) => text.split(/\b/)));
  const noise = fc.array(fc.oneof(fc.string(), fc.constantFrom(...pieces, "constructor", "9".repeat(30))));
  const text = fc.oneof(
    noise.map((parts) => parts.join("")),
    fc.constantFrom(...cases.flatMap(([each]) => Object.values(each))),
  );
  const property = fc.property(fc.dictionary(fc.constantFrom(...toolchainFiles.keys()), text), (files) => {
    const wanted = readToolchains([files]);
    expect(new Set(wanted.map(({ tool }) => tool)).size).toBe(wanted.length);
    for (const { range } of wanted) expect(chooseVersion(["1.2.3"], range)).toBe("1.2.3");
    expect(readToolchains([Object.fromEntries(Object.entries(files).reverse())])).toEqual(wanted);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a version that is missing gives way to the nearest", () => {
  const versions = ["18.20.5", "20.9.0", "20.12.1", "20.12.2", "20.17.0", "22.3.0", "22.11.0", "23.0.0rc1"];
  const chosen = ["20", "20.12.0", "20.11.1", "19", "99", null].map((range) => chooseVersion(versions, range));
  expect(chosen).toEqual(["20.17.0", "20.12.2", "20.12.2", "20.17.0", "22.11.0", "22.11.0"]);
});

test("a version in the range is chosen whenever there is one", () => {
  const version = fc.array(fc.nat(4), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("."));
  const range = fc.tuple(fc.constantFrom("", "^", "~", ">=", "<"), version).map((parts) => parts.join(""));
  const property = fc.property(fc.array(version, { minLength: 1 }), range, (versions, within) => {
    const chosen = chooseVersion(versions, within) ?? "";
    expect(versions).toContain(chosen);
    expect(satisfies(chosen, within)).toBe(versions.some((each) => satisfies(each, within)));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
