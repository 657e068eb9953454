import { type Actor, FIRST_PERSON } from "@deskhand/protocol";
import { expect } from "vitest";
import { users } from "../../../work/people/tables.ts";
import { automations } from "../../automations/tables.ts";
import { test } from "../testing/world.ts";
import { readManifest } from "./read.ts";

const YAML = `apiVersion: helix.ml/v1alpha1
kind: Project
metadata:
  name: shop
spec:
  automations:
    - name: nightly
      prompt: |
        Update the dependencies.
        Keep the tests passing.
      cron: "0 3 * * 1-5"  # weekdays
      timezone: Europe/Berlin
      skip_plan: yes
      budget_tokens:
    - name: triage
      prompt: Look into this alert.
      hook: true
      mention: "@deskhand"
`;

const as = (id: string): Actor => ({ kind: "browser", name: id, person: { id, name: id }, address: null });

test("automations go through the YAML without their secrets, and whoever applies it is their maker", async ({
  world,
}) => {
  const apply = (yaml: string, id = FIRST_PERSON, dryRun = false) => world.projects.apply({ yaml, dryRun }, as(id));
  const rows = () => world.db.select().from(automations).orderBy(automations.name);
  const planned = await apply(YAML, FIRST_PERSON, true);
  expect([planned.changes.at(-1), await rows()]).toEqual(['Add the automation "triage"', []]);
  expect((await apply(YAML)).warnings).toMatchObject([{ line: 15, message: expect.stringContaining("rotate") }]);
  const before = await rows();
  expect(before).toMatchObject([
    { cron: "0 3 * * 1-5", timezone: "Europe/Berlin", skipPlan: true, budgetTokens: null, secret: null },
    { mention: "@deskhand", secret: expect.any(String) },
  ]);

  const exported = await world.projects.exportYaml("shop");
  expect(exported).not.toMatch(/whsec_|v1\./);
  expect(await apply(exported)).toMatchObject({ changes: [], warnings: [] });
  await world.db.insert(users).values({ id: "grace", name: "Grace" });
  expect((await apply(exported, "grace")).changes).toHaveLength(2);
  expect(await rows()).toEqual(before.map((row) => ({ ...row, makerId: "grace" })));

  const shorter = await apply(YAML.replace(/ +cron: .*\n/, "").replace(/ {4}- name: triage[\s\S]*/, ""));
  expect(shorter.warnings).toMatchObject([{ message: expect.stringContaining("triage is not listed, and stays") }]);
  expect(await rows()).toMatchObject([{ cron: null, nextAt: null }, { makerId: "grace" }]);
});

test("a file with a BOM, CRLF and trailing spaces gives the same automations", () => {
  const saved = `\uFEFF${YAML.replace("Berlin", "Berlin  ").replaceAll("\n", "\r\n")}`;
  expect(readManifest(saved).automations).toEqual(readManifest(YAML).automations);
});

test.for([
  ["0 3 * *", "0 25 * *", /Its hour cannot be "25"/],
  ["Berlin", "Berln", /is not a time zone/],
  ["name: triage", "name: nightly", /Another automation has this name/],
  ["prompt: Look", "promt: Look", /needs a "prompt"/],
] as const)("%s written as %s is refused", ([right, wrong, cause]) => {
  expect(() => readManifest(YAML.replace(right, wrong))).toThrow(cause);
});
