import { ProjectSettings } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { suggest } from "./suggest.ts";
import { type Files, treeOf } from "./testing/trees.ts";

function checksFor(primary: Files, other?: Files): Record<string, string> {
  const { checks } = suggest([treeOf(primary), ...(other ? [treeOf(other, "lib")] : [])]);
  return Object.fromEntries(ProjectSettings.shape.checks.parse(checks).map(({ name, command }) => [name, command]));
}

test("a package's own scripts are its checks, with the build first", () => {
  const scripts = { test: "vitest", dev: "vite", lint: "eslint .", build: "vite build" };
  expect(Object.entries(checksFor({ "package.json": { scripts }, "pnpm-lock.yaml": "" }))).toEqual([
    ["build", "pnpm run build"],
    ["lint", "pnpm run lint"],
    ["test", "pnpm test"],
  ]);
  const idle = { test: 'echo "Error: no test specified" && exit 1', build: "tsc --watch" };
  expect(checksFor({ "package.json": { scripts: idle } })).toEqual({});
});

test.each<[Files, string]>([
  [{ "requirements.txt": "", "test_cart.py": "" }, ".venv/bin/python -m pytest"],
  [{ "go.mod": "module shop", Makefile: "test:\n\tgo test\n" }, "go test ./..."],
  [{ "Cargo.toml": "" }, "cargo test --workspace"],
  [{ "pom.xml": "" }, "mvn --batch-mode test"],
  [{ "build.gradle": "" }, "gradle --no-daemon --console=plain test"],
  [{ Makefile: "all:\r\n\tcc a.c\r\ntest: all\r\n\t./a.out\r\n" }, "make test"],
])("%j is tested with %s", (files, command) => {
  expect(checksFor(files).test).toBe(command);
});

test("a check elsewhere than the primary root goes there first, and each has a name of its own", () => {
  const tested = { scripts: { test: "jest" } };
  expect(
    checksFor({ "package.json": tested, "Cargo.toml": "", "my $web/package.json": tested }, { "pom.xml": "" }),
  ).toEqual({
    test: "npm test",
    "test-2": "cargo test --workspace",
    "test:lib": "cd ../lib && mvn --batch-mode test",
    "test:my-web": "cd './my $web' && npm test",
  });
});
