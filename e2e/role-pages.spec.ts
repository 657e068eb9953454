import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { addPerson } from "./testing/people.ts";

const PANES = ["desktop", "preview", "terminal", "summary", "plan", "changes", "checks", "files", "network", "usage"];
const SECTIONS = ["general", "members", "repositories", "agent", "environment", "sandbox", "secrets", "yaml"];
const CHANGES_SOMETHING =
  /^(New (task|project|folder)|Merge|Send$|Sleep|Stop|Upload|Save|Delete|Add a|Connect|Run|Import)/;

test("a viewer is offered nothing that would be refused, until a maintainer makes them a member @long", async ({
  startServer,
  page,
  browser,
}) => {
  const server = await startServer();
  const project = await server.addProject();
  const task = await server.startTask("$ echo 12 > total.txt && git add -A && git commit -qm Total", { project });
  const maintainer = await addPerson(server, "Mina Okafor", { [project.id]: "maintainer" });
  const viewer = await addPerson(server, "Vik Rao");
  await task.until(({ needs }) => needs?.kind === "code_review");

  await maintainer.signIn(page);
  await page.goto(`${server.url}/projects/${project.id}/settings/members`);
  await page.getByRole("button", { name: "Add a member" }).click();
  await page.getByLabel("Person").selectOption({ label: "Vik Rao" });
  await page.getByRole("dialog").getByLabel("Role").selectOption("viewer");
  await expectWellLaidOut(page, "add-member", { axe: true });
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(page.getByLabel("Role of Vik Rao")).toHaveValue("viewer");
  await expectWellLaidOut(page, "members", { axe: true });

  const theirs = await (await browser.newContext()).newPage();
  const refused: string[] = [];
  theirs.on("response", (response) => response.status() === 403 && refused.push(response.url()));
  await viewer.signIn(theirs);
  const places = [
    ...["settings", "needs", "wall", `projects/${project.id}`],
    ...SECTIONS.map((section) => `projects/${project.id}/settings/${section}`),
    ...PANES.toReversed().map((pane) => `tasks/${task.id}/${pane}`),
  ];
  for (const place of places) {
    await theirs.goto(`${server.url}/${place}`, { waitUntil: "networkidle" });
    const offered = theirs.getByRole("button", { name: CHANGES_SOMETHING, disabled: false });
    await expect.soft(offered.filter({ hasNotText: "Add a panel" }), place).toHaveText([]);
  }
  expect(refused).toEqual([]);
  await expect(theirs.getByText("As a viewer you can watch")).toBeVisible();
  await expect(theirs.getByRole("switch", { name: "Take control" })).toBeHidden();

  await page.getByLabel("Role of Vik Rao").selectOption("member");
  await expect(theirs.getByRole("switch", { name: "Take control" })).toBeVisible();
  await expect(theirs.getByRole("textbox", { name: "Message" })).toBeVisible();
  await theirs.context().close();
});
