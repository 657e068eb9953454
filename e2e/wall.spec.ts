import type { Task } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";
import { TestTask } from "./testing/task.ts";
import { WallPage } from "./testing/wall-page.ts";

const SHADE = "Paint the header, the footer and every button of the shop in a shade of";
const NAVY = `${SHADE} navy`;

const paint = (colour: string) =>
  `$ setsid xterm -geometry 300x100+0+0 -bg '${colour}' -xrm '*overrideRedirect: true' -e sleep 3600 >/dev/null 2>&1 &`;

test("four desktops on the wall are each their own, and what waits is answered from one list @long", async ({
  startServer,
  page,
}) => {
  const deskhand = await startServer({ DESKHAND_MAX_AWAKE: "4" });
  const project = await deskhand.addProject();
  const start = (title: string, ...steps: string[]) => deskhand.startTask(steps.join("\n"), { project, title });
  const red = await start("Red", paint("#ff0000"));
  const green = await start("Green", paint("#00ff00"));
  const blue = await start(
    "Blue",
    paint("#0000ff"),
    `@tool ask_person {"question": "Which shade?", "options": ["${NAVY}", "${SHADE} sky"]}`,
  );
  const yellow = await start(
    "Yellow",
    paint("#ffff00"),
    "$ until [ -e ~/go ]; do sleep 0.2; done",
    "$ echo finished > done.txt && git add . && git commit -m Finish",
  );
  const all = [red, green, blue, yellow];
  const wall = new WallPage(page);
  const expectOrder = (...tasks: TestTask[]) => expect.poll(() => wall.order()).toEqual(tasks.map(({ id }) => id));
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/projects/${project.id}`);
  await page.getByRole("link", { name: "Split-screen wall" }).click();

  await test.step("each panel shows its own desktop", async () => {
    await expectOrder(...all);
    await yellow.runningCommand("until");
    await Promise.all([red.settled(), green.settled(), blue.until(({ needs }) => needs?.kind === "question")]);
    await expect.poll(() => Promise.all(all.map((task) => wall.colour(task)))).toEqual(["100", "010", "001", "110"]);
    await expect(wall.panel(blue)).toContainText("Which shade?");
    await expect(wall.panel(yellow)).toContainText("Implementing");
    await expectAccessible(page);
  });

  await test.step("a tile holds half the pixels across, and shows what moves within its desktop", async () => {
    await expect(wall.desktop(yellow)).toHaveAttribute("width", "800");
    const look = "-geometry 20x6+100+60 -bg '#ff00ff' -xrm '*overrideRedirect: true'";
    const move = "until [ -e ~/move ]; do sleep 0.2; done; xdotool windowmove $WINDOWID 740 460; sleep 3600";
    await yellow.sh(`setsid -f xterm ${look} -e sh -c '${move}' >/dev/null 2>&1`);
    await expect.poll(() => wall.colour(yellow, 0.1)).toBe("101");
    await yellow.sh("touch ~/move");
    await expect.poll(() => Promise.all([wall.colour(yellow, 0.1), wall.colour(yellow)])).toEqual(["110", "101"]);
  });

  await test.step("typing reaches the focused panel's agent alone", async () => {
    await wall.desktop(red).click();
    await page.keyboard.type("@say for red\n");
    await red.entry(({ kind, text }) => kind === "reply" && text.includes("for red"));
    await page.keyboard.press("Escape");
    await page.keyboard.press("ArrowRight");
    await expect(wall.panel(green)).toBeFocused();
    // It starts with the key that opens a new task elsewhere.
    await page.keyboard.type("carry on, green\n");
    await green.entry(({ kind, text }) => kind === "message" && text === "carry on, green");
    const said = async (task: TestTask) =>
      (await task.thread())
        .filter(({ kind }) => kind === "message")
        .slice(1)
        .map(({ text }) => text);
    expect(await Promise.all(all.map(said))).toEqual([["@say for red"], ["carry on, green"], [], []]);
  });

  await test.step("so does typing after a click on one of its buttons, even one that then goes", async () => {
    const field = wall.panel(red).getByRole("textbox");
    await wall.panel(red).hover();
    await wall.panel(red).getByRole("button", { name: "Desktop", exact: true }).click();
    await page.keyboard.type("use 2 spaces");
    await expect(field).toHaveValue("use 2 spaces");
    await field.fill("@say tabs");
    await wall.panel(red).getByRole("button", { name: "Send what you typed" }).click();
    await red.entry(({ kind, text }) => kind === "reply" && text.includes("tabs"));
    await page.keyboard.type("2 of them");
    await expect(field).toHaveValue("2 of them");
    await field.clear();
    await wall.desktop(green).click();
  });

  await test.step("moving and resizing keep the streams, and a panel with no picture holds none", async () => {
    const before = all.map((task) => wall.streams(task));
    await page.keyboard.press("Escape");
    await page.keyboard.press("Shift+ArrowLeft");
    await expectOrder(green, red, blue, yellow);
    await page.keyboard.press("Alt+Shift+ArrowRight");
    await expect(page).toHaveURL(/widths=115,85/);
    await wall.panel(yellow).getByRole("heading").dragTo(wall.panel(blue).getByRole("heading"));
    await expectOrder(green, red, yellow, blue);
    await page.getByRole("separator", { name: "Height of row 1" }).press("ArrowDown");
    await expect(page).toHaveURL(/heights=110,90/);
    expect(await wall.colour(green)).toBe("010");
    expect(all.map((task) => wall.streams(task))).toEqual(before);

    await wall.panel(green).press("Enter");
    await expectOrder(green);
    await page.keyboard.press("Escape");
    await page.keyboard.press("Space");
    await expect(wall.panel(green).getByRole("log")).toContainText("carry on, green");
    await wall.panel(red).press("Alt+m");
    await expectOrder(green, yellow, blue);
    await expect.poll(() => all.map((task) => wall.streams(task).open)).toEqual([0, 0, 1, 1]);
    await expectAccessible(page);
  });

  await test.step("a removed panel's task goes on to finish", async () => {
    await wall.panel(yellow).press("Delete");
    await expectOrder(green, blue);
    await yellow.sh("touch ~/go");
    await yellow.until(({ stage, settled }) => stage === "code_review" && settled);
    expect(yellow.pushed("done.txt")).toContain("finished");
  });

  await test.step("the layout survives a reload, and is remembered without its URL", async () => {
    const url = page.url();
    await page.reload();
    await expectOrder(green, blue);
    await page.goto(`${deskhand.url}/projects/${project.id}/wall`);
    await expect(page).toHaveURL(url);
    await expect(wall.panel(green).getByRole("log")).toBeVisible();
    await page
      .getByRole("list", { name: "Hidden panels" })
      .getByRole("button", { name: /(?<!Remove )Red$/ })
      .click();
    await page.getByRole("button", { name: "Add a panel" }).click();
    await page.getByRole("textbox", { name: "Find a task" }).press("Enter");
    await expectOrder(green, red, blue, yellow);
  });

  await test.step("what waits is counted in the title, and answered in place", async () => {
    await expect(page).toHaveTitle(/^\(4\) Wall/);
    const needs: Task[] = await deskhand.json("needs");
    expect(needs.map((task) => task.needs?.kind)).toEqual(["code_review", "question", "reply", "reply"]);
    await page.getByRole("link", { name: "Needs you 4" }).click();
    await expect(page.getByRole("article", { name: "Yellow" })).toContainText("done.txt");
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 844 });
    const option = page.getByRole("button", { name: NAVY });
    await option.scrollIntoViewIfNeeded();
    await expect(option).toBeInViewport({ ratio: 1 });
    expect(await page.getByText(NAVY).evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
    await page.screenshot({ path: test.info().outputPath("needs-phone.png") });
    await option.click();
    await blue.entry(({ kind, text }) => kind === "message" && text === NAVY);
    await page.getByRole("article", { name: "Red" }).getByRole("textbox").fill("@ask Which red?");
    await page.keyboard.press("Enter");
    const answer = page.getByRole("article", { name: "Red" }).getByPlaceholder("Answer the question…");
    await answer.fill("Crimson");
    await answer.press("Alt+Enter");
    await red.entry(({ kind, text }) => kind === "tool" && text.includes("Crimson"));
    await page.getByRole("article", { name: "Red" }).getByPlaceholder("Reply to the agent…").fill("@hang");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("article", { name: "Red" })).toHaveCount(0);
  });
});

test("a fork has its source's work and conversation on a branch of its own, and keeping it cancels the source @long", async ({
  deskhand,
  page,
}) => {
  const steps = [
    "$ echo one > one.txt && git add . && git commit -m One && echo draft > draft.txt",
    "@say Noted: quince",
  ];
  const source = await deskhand.startTask(steps.join("\n"), { title: "Count" });
  await source.settled();
  await source.sh(
    'git commit -q --allow-empty -m Late && echo late > late.txt && echo idea > "$DESKHAND_PLAN_DIR/design.md"',
  );

  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/tasks/${source.id}`);
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Fork" }).click();
  await page
    .getByLabel("What should the fork do differently?")
    .fill("Count further\n$ echo two > two.txt && git add two.txt && git commit -m Two && git push");
  await page.getByRole("button", { name: "Fork", exact: true }).click();
  await expect(page).toHaveURL(/\/wall\?/);
  const [made]: [Task] = await deskhand.json("task", "list");
  const fork = new TestTask(deskhand, made, source.upstream);
  expect(await fork.settled()).toMatchObject({
    number: 2,
    stage: "code_review",
    branch: "feature/000002-count-fork-of-1",
  });

  const seen = await fork.sh(
    'git pull -q; git branch --list "feature/*"; git log -3 --format=%s; git status --short; cat "$DESKHAND_PLAN_DIR/design.md"',
  );
  expect(seen.trim().split("\n")).toEqual([
    `* ${fork.branch}`,
    "Two",
    "Late",
    "One",
    "?? draft.txt",
    "?? late.txt",
    "idea",
  ]);
  const conversation = async (task: TestTask) =>
    JSON.parse(await task.sh("find ~/.local -name conversation.json -exec cat {} +"));
  const { agent, sessionId, rules } = await conversation(source);
  expect(sessionId).toBeTruthy();
  // The standing rules name the task's branch, so a fork is given its own.
  expect(await conversation(fork)).toMatchObject({ agent, sessionId, rules: expect.not.stringMatching(rules) });
  const thread = await fork.thread();
  expect(thread.filter(({ kind, text }) => kind === "reply" && text.includes("quince"))).toHaveLength(1);
  expect(thread.filter((entry) => entry.kind === "notice" && entry.level !== "info")).toEqual([]);
  expect([fork.pushed("one.txt"), fork.pushed("two.txt")].map((text) => text?.trim())).toEqual(["one", "two"]);
  expect(source.pushed("two.txt")).toBeNull();

  const wall = new WallPage(page);
  await expect(wall.panel(fork)).toContainText("4 files");
  await expect(wall.panel(source)).toContainText("3 files");
  await expectAccessible(page);
  await page.screenshot({ path: test.info().outputPath("fork.png") });
  await wall.panel(fork).getByRole("button", { name: "Keep" }).click();
  await page.getByRole("button", { name: "Keep it and cancel the rest" }).click();
  await expect.poll(() => wall.order()).toEqual([fork.id]);
  expect(await source.settled()).toMatchObject({ stage: "cancelled", comparison: null });
});

test("one prompt starts as several approaches, from the page or the command line @long", async ({
  startServer,
  page,
}) => {
  // With too little room on the disk they all stay queued, which is all that this needs.
  const deskhand = await startServer({ DESKHAND_MIN_FREE_MB: "100000000" });
  const project = await deskhand.addProject();
  await deskhand.signIn(page);
  await page.goto(`${deskhand.url}/projects/${project.id}`);
  await page.getByRole("button", { name: "New task" }).click();
  await page.getByLabel("What should the agent do?").fill("Speed up the search");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.getByRole("button", { name: "Add an approach" }).click();
  await page.getByLabel("Hint for approach A").fill("Add an index");
  await page.getByLabel("Hint for approach B").fill("Cache the results");
  await expectAccessible(page);
  await page.screenshot({ path: test.info().outputPath("compare.png") });
  await page.getByRole("button", { name: "Start 3 tasks" }).click();
  await expect(page.locator("[data-panel] h2")).toHaveText([
    /A: Add an index/,
    /B: Cache the results/,
    /C: Speed up the search/,
  ]);

  const [a, b]: Task[] = await deskhand.json(
    "task",
    "compare",
    project.name,
    "Sort it",
    "--hint",
    "By name",
    "--hint",
    "By date",
    "--provider",
    "scripted",
  );
  expect((await deskhand.json("task", "thread", b?.id ?? ""))[0].text).toBe("Sort it\n\nBy date");
  expect((await deskhand.cli(["task", "fork", b?.id ?? ""])).stderr).toContain("no work to fork yet");
  expect(await deskhand.json("task", "keep", b?.id ?? "")).toMatchObject({
    kept: { id: b?.id },
    cancelled: [{ id: a?.id, stage: "cancelled" }],
  });
  expect((await deskhand.cli(["task", "new", project.name, "Hi", "--agent", "nobody"])).stderr).toContain("no agent");

  await page.goto(`${deskhand.url}/wall`);
  await expect(page.locator("[data-panel]")).toHaveCount(4);
});

test("the demo fills the wall with tasks at different stages @long", async ({ startServer, page }) => {
  // The fifth place is for checks, so that no task is put to sleep for them.
  const deskhand = await startServer({ DESKHAND_MAX_AWAKE: "5" });
  const wall = new WallPage(page);
  await deskhand.signIn(page);
  await page.getByRole("link", { name: "Wall" }).click();
  await page.getByRole("button", { name: "Fill it with the demo" }).click();
  await expect(page).toHaveTitle(/^\(3\)/, { timeout: 300_000 });
  const tasks: Task[] = (await deskhand.json("task", "list")).toReversed();
  expect(tasks.map(({ needs }) => needs?.kind)).toEqual(["code_review", undefined, "question", "plan_review"]);
  await expect(page.getByRole("progressbar").first()).toContainText("2/4");
  for (const task of tasks) await expect(wall.desktop(task)).toBeVisible();
  await page.mouse.move(0, 0);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("html.dark")).toHaveCount(1);
  await page.screenshot({ path: test.info().outputPath("wall.png") });

  await page.getByRole("link", { name: "Needs you 3" }).click();
  await page.getByText("design.md").click();
  await page.screenshot({ path: test.info().outputPath("needs.png") });
  await page.getByRole("button", { name: "Approve" }).click();
  const euros = page.getByRole("article", { name: "Show amounts in euros" });
  await expect(euros).toContainText("“test” failed, as it does on the base branch", { timeout: 300_000 });
});
