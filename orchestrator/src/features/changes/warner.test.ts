import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createWorld, type World } from "../../services/checkpoints/testing/world.ts";
import { projects } from "../../work/projects/tables.ts";
import { COMMIT, type Review, startReview } from "./testing/review.ts";

let world: World;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const TOKEN = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
const TESTS = `printf 'def test_adds():\\n  assert add()\\n\\ndef test_rounds():\\n  assert round()\\n' > test_cart.py`;

/** An uncommitted one has a star. */
const warned = async ({ changes, task }: Review, commit?: string) =>
  (await changes.warnings(task.id, commit)).map(
    ({ kind, path, uncommitted }) => `${kind} ${path}${uncommitted ? "*" : ""}`,
  );

test("the agent is asked once for each file to mend lost bytes, and the review warns until it has", async () => {
  const review = await startReview(world, { app: "printf 'caf\\351\\n1\\n' | tee menu > bill" });
  const { task, workflow, finishTurn, messages, stage } = review;
  const asks = async () =>
    (await messages()).filter(({ text }) => text.includes("U+FFFD")).map(({ text }) => text.match(/"\w+"/g));
  const damage = (file: string) => task.work("app", `printf 'caf\\357\\277\\275\\n2\\n' > ${file}; ${COMMIT}`);

  await damage("menu");
  await workflow.say(task.id, { text: "Go on", mode: "queue" });
  await finishTurn();
  expect([await stage(), await asks()]).toEqual(["implementing", [['"menu"']]]);
  await damage("bill");
  await finishTurn();
  await finishTurn();
  expect([await stage(), await asks()]).toEqual(["code_review", [['"menu"'], ['"bill"']]]);
  expect(await warned(review)).toEqual(["encoding bill", "encoding menu"]);

  await task.work("app", `printf 'caf\\351\\n2\\n' | tee menu > bill; ${COMMIT}`);
  expect(await warned(review)).toEqual([]);
});

test("each kind is found in the commits, the gravest first, and the merge reports what it took", async () => {
  const review = await startReview(world, { app: `${TESTS}; echo 'test: a' > .gitlab-ci.yml; echo a > pytest.ini` });
  const { task, changes, checkpoint } = review;
  await task.work(
    "app",
    `for name in nested declared; do git init -q $name; git -C $name -c user.name=A -c user.email=a@b commit -q --allow-empty -m A; done
    git config -f .gitmodules submodule.x.path declared; git rm -q pytest.ini; echo 'test: b' > .gitlab-ci.yml
    printf '@pytest.mark.skip\\ndef test_adds():\\n  assert add()\\n' > test_cart.py; echo ${TOKEN} > 'a key'
    head -c 6000000 /dev/zero > dump; echo '<<<<<<< HEAD' > torn; ln -s dump link; ${COMMIT}`,
  );
  const committed = [
    ...["secret a key", "conflict_markers torn", "nested_repository nested", "test_deleted test_cart.py"],
    ...["test_skipped test_cart.py", "test_config pytest.ini", "ci .gitlab-ci.yml", "large_file dump"],
  ];
  expect(await warned(review)).toEqual(committed);
  expect(JSON.stringify(await changes.list(task.id, "base"))).not.toContain(TOKEN);

  await checkpoint({ "a key": "Mended, but not committed\n", ".env": TOKEN });
  expect(await warned(review)).toEqual(committed.toSpliced(1, 0, "secret .env*"));
  const { warnings } = await changes.merge(task.id, { method: "squash", despiteMarkers: true });
  expect(warnings.map(({ kind, path }) => `${kind} ${path}`)).toEqual(committed);
});

test("what came from the base branch or was only moved gives no warning, and a secret in an earlier commit does", async () => {
  const review = await startReview(world, { app: `${TESTS}; head -c 6000000 /dev/zero > dump` });
  const { task, project, changes } = review;
  await project.outside("app", `echo a > Jenkinsfile; echo ${TOKEN} > theirs; ${COMMIT}`);
  await task.work(
    "app",
    `git mv dump moved; tail -2 test_cart.py > test_round.py; sed -i 3,5d test_cart.py; ${COMMIT}`,
  );
  await task.work("app", "git fetch -q; git merge -q origin/main; git push -q origin HEAD");
  expect(await warned(review)).toEqual([]);

  const leak = await task.work("app", `echo ${TOKEN}1 > .env; ${COMMIT}; git rev-parse HEAD`);
  await task.work("app", `git rm -q .env; ${COMMIT}`);
  expect(await changes.warnings(task.id)).toMatchObject([
    { path: ".env", text: expect.stringMatching(/^An earlier commit/) },
  ]);
  expect(await warned(review, leak)).toEqual(["secret .env"]);
});

test("a secret is found in UTF-16, and one that an earlier commit only moved is not", async () => {
  const review = await startReview(world, { app: `seq 20 > keys; echo ${TOKEN} >> keys` });
  await review.task.work("app", `tail -1 keys > moved; sed -i '$d' keys; ${COMMIT}`);
  await review.task.work("app", `echo ${TOKEN}1 | iconv -t UTF-16 > .env; ${COMMIT}`);
  expect(await warned(review)).toEqual(["secret .env"]);
});

test("in a flood of new files the edits are still read, the list is short, and what was not read is said", async () => {
  const review = await startReview(world, { app: TESTS });
  await review.task.work(
    "app",
    `mkdir a; for n in $(seq 2100); do echo '<<<<<<< HEAD' > a/$n; done; echo > test_cart.py; ${COMMIT}`,
  );
  const warnings = await review.changes.warnings(review.task.id);
  expect(warnings).toHaveLength(22);
  expect(warnings.slice(-3).map(({ text }) => text)).toEqual([
    "Conflict markers were left in it. There are 1979 more warnings of this kind.",
    '2 tests were deleted: "test_adds" and "test_rounds".',
    "This file and 100 more were not read for warnings, as the diff is too large.",
  ]);

  await review.task.work("app", `git rm -qr a; git checkout -q HEAD~ test_cart.py; ${COMMIT}`);
  expect(await review.changes.warnings(review.task.id)).toMatchObject([
    { kind: "unread", text: expect.stringMatching(/^The earlier commits/) },
  ]);
});

test("a change to what a check runs is pointed out, however the check leads to it", async () => {
  const manifest = JSON.stringify({ scripts: { gate: "npm run inner", inner: "node tools/run.js", dev: "vite" } });
  const review = await startReview(world, {
    app: `mkdir tools web; touch prove.sh tools/run.js tools/other.js; echo '${manifest}' | tee package.json > web/package.json
    printf 'audit: deep\\n\\ttrue\\ndeep:\\n\\tfalse\\ndocs:\\n\\tone\\n' > Makefile`,
  });
  const commands = ["bash ./prove.sh", "npm run gate", "cd web && npm run gate", "make audit"];
  const checks = commands.map((command, index) => ({ name: `c${index}`, command }));
  await world.db
    .update(projects)
    .set({ settings: { checks } })
    .where(eq(projects.id, (await review.show()).projectId));

  await review.task.work(
    "app",
    `echo 1 > tools/other.js; sed -i s/vite/next/ package.json; sed -i s/one/two/ Makefile; ${COMMIT}`,
  );
  expect(await warned(review)).toEqual([]);
  await review.task.work(
    "app",
    `echo 1 | tee prove.sh > tools/run.js; sed -i s/node/true/ web/package.json; sed -i s/false/true/ Makefile; ${COMMIT}`,
  );
  expect((await review.changes.warnings(review.task.id)).map(({ path, text }) => `${path}: ${text}`)).toEqual([
    "Makefile: What the check “c3” runs was changed: the target deep.",
    "prove.sh: The check “c0” runs or reads this file.",
    "tools/run.js: The check “c1” runs or reads this file.",
    "web/package.json: What the check “c2” runs was changed: the script inner.",
  ]);
});
