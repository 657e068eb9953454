import { defaultProjectSettings, type Project } from "@deskhand/protocol";
import { expect, test } from "vitest";
import { readAssignments, settingKeys } from "./assignments.ts";
import { describeProject } from "./describe.ts";

const settingsAfter = async (assignments: string[], before = defaultProjectSettings) => ({
  ...before,
  ...(await readAssignments(assignments, before)).settings,
});

test("an empty value restores the default of every setting", async () => {
  const changed = await settingsAfter(["cpus=4", "record=false", "agent=codex", "network=open", "resolution=800x600"]);
  expect(changed).toMatchObject({ cpus: 4, record: false, agent: "codex", resolution: { width: 800, height: 600 } });
  const emptied = settingKeys.filter((key) => key !== "name").map((key) => `${key}=`);
  expect(await settingsAfter(emptied, changed)).toEqual(defaultProjectSettings);
});

test("a project's description shows the checks and the branches' settings that were set", async () => {
  const settings = await settingsAfter([
    ...["check.test=npm test", "opinion.always=true"],
    ...["branch-pattern=feat/{number}", "continue-branches=wip/*,bot/*", "specs=deskhand"],
  ]);
  const project: Project = { id: "p1", name: "shop", repositories: [], settings, createdAt: "" };
  expect(describeProject(project).split("\n")).toEqual(
    expect.arrayContaining([
      "Branches      feat/{number}",
      "May continue  wip/*, bot/*",
      "Plans         kept in Deskhand, and not pushed",
      "Check         test: npm test",
      "Opinion       a second one is always asked for",
    ]),
  );
});
