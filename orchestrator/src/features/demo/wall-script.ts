import type { NewTask } from "@deskhand/protocol";
import { demoTask, edit } from "./script.ts";

const write = (path: string, lines: string[]) => `@write ${path} ${JSON.stringify(`${lines.join("\n")}\n`)}`;
const planFile = (name: string, lines: string[]) =>
  `$ printf '%s\\n' ${lines.map((line) => `'${line}'`).join(" ")} > "$DESKHAND_PLAN_DIR/${name}"`;
const tick = (step: string) => `$ sed -i '/${step}/s/\\[.\\]/[x]/' "$DESKHAND_PLAN_DIR/tasks.md"`;

function scripted(title: string, request: string, steps: string[], skipPlan = true): NewTask {
  const prompt = [request, "", "These are the steps for the scripted model.", "", "```", ...steps, "```"].join("\n");
  return { title, prompt, skipPlan, start: true, waitsFor: [] };
}

const SOAK_SECONDS = 240;

const working = scripted(
  "Check the tip on many bills",
  "Make sure that the tip is never off by more than half a cent.",
  [
    planFile("tasks.md", ["- [ ] Read the tip code", "- [ ] Write a soak test", "- [ ] Run it", "- [ ] Commit"]),
    "$ grep -n -A2 'function tip' src/bill.js",
    tick("Read"),
    write("soak.js", [
      'import assert from "node:assert";',
      'import { setTimeout as pause } from "node:timers/promises";',
      'import { dollars, tip } from "./src/bill.js";',
      "",
      "const rounds = Number(process.argv[2]);",
      "",
      "for (let round = 1; round <= rounds; round++) {",
      "  const amount = Math.floor(Math.random() * 50_000);",
      "  for (let percent = 0; percent <= 100; percent++) {",
      "    const exact = (amount * percent) / 100;",
      "    assert(Math.abs(tip(amount, percent) - exact) <= 0.5);",
      "  }",
      '  console.log("ok", round, "every tip on", dollars(amount));',
      "  await pause(1000);",
      "}",
    ]),
    tick("Write"),
    ...Array.from({ length: SOAK_SECONDS / 60 }, () => "$ node soak.js 60"),
    tick("Run"),
    "$ git add soak.js && git commit -m 'Add a soak test for the tip'",
    tick("Commit"),
    "@say No tip was off by more than half a cent. The soak test is committed.",
  ],
);

const asking = scripted("Add a dark theme", "Fair Share is too bright in a dim restaurant. Give it a dark theme.", [
  "$ grep -n 'background\\|color' src/style.css",
  edit(
    "src/style.css",
    "  background: linear-gradient(160deg, #fff7ed, #fde4d4);",
    "  background: linear-gradient(160deg, #fff7ed, #fde4d4);\n  color-scheme: light dark;",
  ),
  `@tool ask_person ${JSON.stringify({
    question: "Should the dark theme follow the system, or have a switch?",
    options: ["Follow the system", "Add a switch"],
  })}`,
  "$ git commit -am 'Let form controls follow the colour scheme'",
  "@say Noted. A real model would build on your answer; the script commits what it has.",
]);

const planning = scripted(
  "Show amounts in euros",
  "Let a bill be in euros as well as in dollars.",
  [
    "@stage planning",
    planFile("requirements.md", [
      "# Requirements",
      "",
      "- An amount can be shown in euros.",
      "- Dollars stay as they are.",
    ]),
    planFile("design.md", [
      "# Design",
      "",
      "A `euros` function beside `dollars` in `src/bill.js`. Amounts stay in whole cents.",
    ]),
    planFile("tasks.md", ["- [ ] Add `euros`", "- [ ] Try it", "- [ ] Commit"]),
    "$ grep -rn 'dollars' src",
    '$ cat "$DESKHAND_PLAN_DIR"/*.md',
    "@say The plan is ready. Approve it, and I'll build it.",
    "@stage implementing",
    edit(
      "src/bill.js",
      "export function dollars(cents) {",
      'export function euros(cents) {\n  return (cents / 100).toLocaleString("en-IE", { style: "currency", currency: "EUR" });\n}\n\nexport function dollars(cents) {',
    ),
    tick("Add"),
    `$ node -e 'import("./src/bill.js").then(({ euros }) => console.log(euros(3334)))'`,
    tick("Try"),
    "$ git commit -am 'Show amounts in euros'",
    tick("Commit"),
    "@say `euros` is there, and committed.",
  ],
  false,
);

/** They end up in code review, at work for some minutes, asking a question, and in plan review. */
export const wallTasks: NewTask[] = [demoTask, working, asking, planning];
