import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";

const WORK = [
  "printf 'caf\\357\\277\\275\\n2\\n' > menu.txt",
  "sed -i s/test/test.skip/ zone.test.js",
  "sed -i s/jest/true/ package.json",
  "seq 300 > numbers.txt",
  "git init -q vendor && git -C vendor -c user.name=A -c user.email=a@b commit -q --allow-empty -m A",
  "git add -A && git commit -qm 'Raise the price'",
].join(" && ");

test("warnings head the review, lead to their files, and stand before the merge @long", async ({ deskhand, page }) => {
  const upstream = deskhand.upstream({
    "package.json": '{ "scripts": { "test": "jest" } }\n',
    "zone.test.js": 'test("finds the zone", () => {});\n',
  });
  upstream.commit("main", { "menu.txt": Buffer.from("caf\xe9\n1\n", "latin1") });
  const task = await deskhand.startTask(`$ ${WORK}`, { project: await deskhand.addProject({ upstream }) });

  await test.step("the agent is asked to mend the lost byte, and the review opens although it does not", async () => {
    await task.entry(({ kind, text }) => kind === "message" && /U\+FFFD.*menu\.txt/s.test(text));
    expect((await task.settled()).stage).toBe("code_review");
    await task.act("stop");
  });

  await test.step("the command line gives them apart from the diff", async () => {
    expect((await deskhand.json("task", "diff", task.id)).warnings).toMatchObject([
      { kind: "encoding", path: "menu.txt", text: expect.stringContaining("line 1") },
      { kind: "nested_repository", path: "vendor" },
      { kind: "test_skipped", path: "zone.test.js" },
      { kind: "test_config", path: "package.json" },
    ]);
    const { stdout, stderr } = await deskhand.cli(["task", "diff", task.id]);
    expect(stdout).not.toContain("Warning");
    expect(stderr).toContain("Warning: vendor: It is a nested repository");
  });

  await test.step("in the page, each leads to its file", async () => {
    await deskhand.signIn(page);
    await page.goto(`${deskhand.url}/tasks/${task.id}/changes`);
    const warnings = page.getByRole("list", { name: "Warnings" }).getByRole("link");
    const diff = page.getByRole("region", { name: /^Diff of/ });
    await expect(warnings).toHaveCount(4);
    await warnings.filter({ hasText: "zone.test.js" }).click();
    await expect(diff.getByText("finds the zone").last()).toBeInViewport();
    await expectWellLaidOut(page, "changes", { axe: true });

    await page.getByRole("button", { name: "Merge…" }).click();
    const inDialog = page.getByRole("dialog").getByRole("link");
    await expect(inDialog).toHaveCount(4);
    await expectWellLaidOut(page, "merge");
    await inDialog.filter({ hasText: "menu.txt" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(diff.getByText("caf").last()).toBeInViewport();

    await page.goto(`${deskhand.url}/tasks/${task.id}/changes?file=shop/package.json`);
    await expect(diff.getByText("jest")).toBeInViewport();
  });

  await test.step("a merge is not refused, and names what it took", async () => {
    const merged = await deskhand.cli(["task", "merge", task.id]);
    expect(merged).toMatchObject({ code: 0, stderr: expect.stringContaining("Warning: menu.txt: Text was lost") });
  });
});
