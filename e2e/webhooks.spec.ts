import { webhookApi } from "@deskhand/protocol";
import { Webhook } from "standardwebhooks";
import { COMMIT, withChecks } from "./testing/checks.ts";
import { expect, test } from "./testing/fixtures.ts";
import { expectWellLaidOut } from "./testing/layout.ts";
import { serveReceiver } from "./testing/receivers.ts";

type Event = { type: string; data: { task?: { title: string } } };

test("a webhook is signed, and loses nothing to an outage or a kill", { tag: "@long" }, async ({
  startServer,
  page,
}) => {
  const receiver = await serveReceiver();
  const server = await startServer({ DESKHAND_PRIVATE_HOSTS: receiver.host });
  const project = await server.addProject({ settings: withChecks({ lint: "true" }) });
  const { id: webhook, secret } = await server.json(
    "webhook",
    "add",
    `${receiver.url}/hook`,
    "--project",
    project.name,
  );
  const events = (path = "/hook", key = secret) =>
    receiver.at(path).map(({ body, headers }) => new Webhook(key).verify(body, headers) as Event);
  const titles = () => new Set(events().flatMap(({ data }) => data.task?.title ?? []));
  const note = (title: string) => server.startTask(title, { project, start: false });

  await test.step("a private address is refused with its cause", async () => {
    const { code, stderr } = await server.cli(["webhook", "add", server.url]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("DESKHAND_PRIVATE_HOSTS") });
  });

  await test.step("what was refused, on its way or not yet queued at a kill all arrives", async () => {
    receiver.answer.status = 503;
    await note("Refused");
    await expect.poll(() => server.api.call(webhookApi.log, { webhook })).toMatchObject([{ status: 503 }]);
    receiver.answer.status = 0;
    const before = receiver.seen.length;
    await note("On its way");
    await expect.poll(() => receiver.seen.length).toBeGreaterThan(before);
    const last = Array.from({ length: 20 }, (_, index) => `Last ${index}`);
    await Promise.all(last.map(note));
    await server.stop("SIGKILL");
    receiver.answer.status = 200;
    await server.start();
    await expect.poll(titles).toEqual(new Set(["Refused", "On its way", ...last]));
  });

  await test.step("a real task's turn, checks and need arrive", async () => {
    await server.startTask(`$ echo more >> README.md && ${COMMIT}\n@say Done.`, { project, title: "Work" });
    const ofWork = () => events().filter(({ data }) => data.task?.title === "Work");
    await expect.poll(() => ofWork().at(-1)?.type, { timeout: 240_000 }).toBe("task.needs_person");
    expect(ofWork().filter(({ type }) => type !== "task.stage_changed")).toMatchObject([
      { type: "task.created" },
      { type: "turn.ended", data: { outcome: "completed" } },
      { type: "checks.ended", data: { passed: true, checks: [{ name: "lint", state: "passed" }] } },
      { type: "task.needs_person", data: { need: { kind: "code_review" } } },
    ]);
  });

  await test.step("the pages add one, show its log, and send again", async () => {
    await server.signIn(page);
    await page.goto(`${server.url}/account#webhooks`);
    await page.getByRole("button", { name: "New webhook" }).click();
    await page.getByLabel("Address").fill(`${receiver.url}/second`);
    await expectWellLaidOut(page, "new-webhook", { axe: true });
    await page.getByRole("button", { name: "Add the webhook" }).click();
    const key = await page.getByLabel("Signing secret").inputValue();
    await page.getByRole("button", { name: "Done" }).click();
    await page.getByRole("listitem", { name: "/second" }).getByRole("button", { name: "Deliveries" }).click();
    const log = page.getByRole("dialog");
    await log.getByRole("button", { name: "Send a test" }).click();
    await expect(log.getByText("Delivered")).toBeVisible();
    await log.getByRole("button", { name: "Send again" }).click();
    await expect.poll(() => events("/second", key)).toMatchObject([{ type: "webhook.test" }, { type: "webhook.test" }]);
    receiver.answer.status = 500;
    await note("Refused again");
    await log.getByText("The receiver answered 500.").click();
    await expectWellLaidOut(page, "webhook-log", { axe: true });
    await page.keyboard.press("Escape");
    await expectWellLaidOut(page, "webhooks", { axe: true });
  });

  await server.json("webhook", "remove", webhook, "--yes");
  expect(await server.json("webhook", "list")).toMatchObject([{ url: `${receiver.url}/second` }]);
  await receiver.close();
});
