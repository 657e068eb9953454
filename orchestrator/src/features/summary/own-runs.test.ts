import type { ToolCall } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { ownRunsOf } from "./own-runs.ts";

const ran = (title: string, status: ToolCall["status"] = "completed", output = "") => ({ title, status, output });
const results = (...commands: ReturnType<typeof ran>[]) =>
  ownRunsOf(commands).map(({ command, result }) => `${command}: ${result}`);

test.each([
  "npm test",
  "cd web && npm run lint",
  "CI=1 pytest -q tests/cart.py 2>&1",
  "git add -A && cargo test > /tmp/log",
  "cat > a.sh <<'END'\nls; ls\nEND\nmake",
  "./gradlew \\\n  check",
])("%j checks something", (command) => {
  expect(results(ran(command, "failed"))).toEqual([`${command}: failed`]);
});

test.each([
  "cat test/cart.test.js && git commit -m 'Tidy; make the test pass'",
  "npm install -D vitest",
  "test -f package.json",
  "which pytest",
  "pytest --version",
  "cat > notes.md <<END\nnpm test\nEND",
])("%j checks nothing", (command) => {
  expect(results(ran(command, "failed"))).toEqual([]);
});

test("a failure stands until a run that does as much has ended", () => {
  const failed = ran("pytest tests", "failed");
  expect(results(failed, ran("pytest tests && git commit -am Fix"))).toEqual([expect.stringMatching(/succeeded$/)]);
  expect(results(failed, ran("pytest"))).toEqual(["pytest: succeeded"]);
  for (const later of [ran("pytest tests -k easy"), ran("ruff check"), ran("pytest", "interrupted")]) {
    expect(results(failed, later)).toContain("pytest tests: failed");
  }
  expect(results(ran("cd api && npm test", "failed"), ran("cd web && npm test"))).toHaveLength(2);
});

test("a run that hides its exit status never succeeds, and fails if its output says so", () => {
  for (const command of ["npm test 2>&1 | tail -5", "npm test || true", "npm test; echo done", "npm test\nls"]) {
    expect(results(ran(command, "completed", "ℹ fail 0\n0 failed"))).toEqual([`${command}: unclear`]);
    for (const output of ["ℹ fail 1", "2 failed, 3 passed", "--- FAIL: TestTotal"]) {
      expect(results(ran(command, "completed", `${command}\n${output}`))).toEqual([`${command}: failed`]);
    }
  }
});
