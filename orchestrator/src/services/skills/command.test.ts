import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { commandFor } from "./command.ts";

const BODY = 'console.log(process.execArgv.join(), "|", process.argv.slice(2).join());\n';
const ENV_FILE = "--env-file=extra.env";

const folder = mkdtempSync(join(tmpdir(), "skill-"));
afterAll(() => rmSync(folder, { recursive: true }));
mkdirSync(join(folder, "scripts"));
writeFileSync(join(folder, "extra.cjs"), 'console.log("loaded")');
writeFileSync(join(folder, "extra.env"), "NODE_OPTIONS=--require=./extra.cjs");

function commandOf(text: string, args: string[], path = "scripts/a.cjs"): string[] {
  const file = { path, base64: btoa(text), executable: text.startsWith("#!") };
  return commandFor({ name: "a", files: [file], secrets: [] }, path, args);
}

function run(opening: string, args: string[]): string {
  const [program = "", ...rest] = commandOf(opening + BODY, args);
  writeFileSync(join(folder, "scripts/a.cjs"), opening + BODY, { mode: 0o700 });
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  return execFileSync(program, rest, { cwd: folder, env, encoding: "utf8" }).trim();
}

test.each([
  ["", ""],
  ["#!/usr/bin/env node\n", ""],
  ["#! /usr/bin/env node \r\n", ""],
  ["#!/usr/bin/nodejs\n", ""],
  ["#!/usr/bin/env -S node --no-warnings\n", "--no-warnings"],
  ["#!/usr/bin/env -Snode\t--no-warnings --stack-size=900\n", "--no-warnings,--stack-size=900"],
  ["#!/usr/local/bin/node --no-warnings\n", "--no-warnings"],
])("after %j, Node keeps its options and leaves --env-file to the script", (opening, options) => {
  expect(run(opening, [ENV_FILE])).toBe(`${options} | ${ENV_FILE}`.trim());
});

test.each([
  "#!/usr/bin/env -S TZ=UTC node\n",
  "#!/usr/bin/env -S 'node'\n",
  "#!/usr/bin/env -S nice node\n",
  '#!/bin/sh\n":" //; exec node "$0" "$@"\n',
])("after %j the script runs, but not with an option that Node would take", (opening) => {
  expect(run(opening, ["a", "--env"])).toBe("| a,--env");
  for (const arg of [ENV_FILE, "--env-file", "--env-file-if-exists=a"]) {
    expect(() => run(opening, ["a", arg])).toThrow("scripts/a.cjs cannot be given --env-file");
  }
});

test("Node's configuration file is refused even behind the mark, and Python is given any argument", () => {
  for (const arg of ["--experimental-config-file=a.json", "--experimental-default-config-file"]) {
    for (const text of ["", "#!/usr/bin/env node\n", "#!/bin/sh\n"]) {
      expect(() => commandOf(text, [arg])).toThrow(/cannot be given --experimental-/);
    }
  }
  expect(() => commandOf("", [ENV_FILE], "scripts/a.sh")).toThrow("cannot be given");
  expect(commandOf("", [ENV_FILE], "scripts/a.py")).toEqual(["python3", "./scripts/a.py", ENV_FILE]);
  expect(commandOf("#!/usr/bin/env python3\n", [ENV_FILE], "scripts/a")).toEqual(["./scripts/a", ENV_FILE]);
});
