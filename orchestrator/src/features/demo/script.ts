import type { NewTask, ProjectCheck } from "@deskhand/protocol";

/** The example's bug, and its cure. */
export const bug = {
  path: "src/bill.js",
  broken: "  return Array.from({ length: people }, () => share);",
  fixed: [
    "  const spareCents = total % people;",
    "  return Array.from({ length: people }, (_, i) => (i < spareCents ? share + 1 : share));",
  ].join("\n"),
};

/** The slip in the agent's first commit, which `lint` finds. A check that fails on the base too is not sent back. */
export const slip = '  console.log("share", share);\n';

export const checks: ProjectCheck[] = [
  { name: "test", command: "npm test" },
  { name: "lint", command: "! grep -n console.log src/*.js" },
];

export const edit = (path: string, before: string, after: string): string =>
  `@edit ${path} ${JSON.stringify(before)} ${JSON.stringify(after)}`;

const summary = [
  "### The test passes now",
  "",
  "`split` rounded every share down, so the spare cents were lost. The first guests now pay one more cent each.",
  "",
  "| $100.00 between three | Shares | Sum |",
  "|---|---|---|",
  "| Before | $33.33, $33.33, $33.33 | $99.99 |",
  "| After | **$33.34**, $33.33, $33.33 | $100.00 |",
  "",
  "Try it under **Watch → Preview**. To steer me, click the desktop and type a command, such as `$ git log --oneline`.",
].join("\\n");

const steps = [
  "A test fails in Fair Share. Find out why, fix it, and check the app in the browser.",
  "",
  "These are the steps for the scripted model. A real one needs only the line above.",
  "",
  "```",
  "@slow 1 I'll run the tests first.",
  "$ npm test",
  "@slow 2 One fails: $100.00 split three ways comes to $99.99. I'll read the code.",
  `$ grep -n -B1 -A7 'function split' ${bug.path}`,
  "@slow 2 Each share is rounded down, and nobody pays the remainder. I'll hand out the spare cents.",
  edit(bug.path, bug.broken, slip + bug.fixed),
  "@slow 2 Now the tests again, and a commit if they all pass.",
  "$ npm test && git commit -am 'Hand out the spare cents when splitting a bill'",
  "@slow 1 The fix is committed, and I think that it is ready.",
  "@when Deskhand ran the project's checks",
  "@slow 2 The `lint` check found a debugging line that I left behind. I'll take it out.",
  edit(bug.path, slip + bug.fixed, bug.fixed),
  "$ npm test && git commit -am 'Take out a debugging line'",
  "@slow 2 Last, a look at the running app.",
  '@tool browser_open {"url": "http://localhost:3000"}',
  "@tool browser_screenshot",
  `@slow 2 ${summary}`,
  "```",
];

export const demoTask: NewTask = {
  title: "Fix the lost cent",
  prompt: steps.join("\n"),
  skipPlan: true,
  start: true,
  waitsFor: [],
};
