import { taskApi } from "@deskhand/protocol";
import { expectAccessible } from "./testing/accessibility.ts";
import { expect, test } from "./testing/fixtures.ts";

test("a running task stays in sight behind 105 newer ones, and any task can be found @long", async ({
  deskhand,
  page,
}) => {
  const { id: project } = await deskhand.addProject();
  const add = (title: string, prompt: string, start = false) =>
    deskhand.api.call(taskApi.create, { project, body: { title, prompt, start, skipPlan: true } });
  const running = await add("Mend the ledger", "$ echo quo''kka", true);
  const waiting = await add(
    "Old idea",
    "Some day, 請求書の合計を直す, and then tell the <b>accountants</b> all about it",
  );
  for (let number = 1; number <= 105; number++) await add(`Chore ${number}`, "Sweep");
  await deskhand.json("task", "wait", running.id);
  await deskhand.signIn(page);

  await test.step("the sidebar and the wall", async () => {
    await page.goto(`${deskhand.url}/wall`);
    await expect(page.getByRole("navigation", { name: "Main" }).getByText("Mend the ledger")).toBeVisible();
    await expect(page.getByRole("main").getByText("Mend the ledger").first()).toBeVisible();
  });

  await test.step("the command line", async () => {
    expect(await deskhand.json("task", "search", "quokka")).toMatchObject({ matches: [{ task: { id: running.id } }] });
    expect((await deskhand.cli(["task", "search", "合計"])).stdout).toMatch(/Old idea +Some day, 請求書の合計/);
    expect((await deskhand.cli(["task", "search", "'; -- | okapi"])).stdout).toBe("No task matches.\n");
  });

  await test.step("the palette", async () => {
    await page.getByRole("button", { name: /^Search/ }).click();
    const [field, options] = [page.getByRole("dialog").getByRole("combobox"), page.getByRole("option")];
    await expect(options.filter({ hasText: "Mend the ledger" })).toBeVisible();
    await field.fill("quokka");
    await expect(options).toHaveText([/Mend the ledger.*quokka/]);
    await field.fill("okapi");
    await expect(page.getByText("Nothing matches.")).toBeVisible();
    await field.fill("合計");
    await expect(options).toHaveText([/Old idea.*<b>accountants/]);
    await expectAccessible(page);
    await field.press("Enter");
    await expect(page).toHaveURL(new RegExp(`/tasks/${waiting.id}`));
  });
});
