import fc from "fast-check";
import { expect, test } from "vitest";
import { paths, placeOf } from "./paths.ts";

test("every path leads back to its place", () => {
  const property = fc.property(
    fc.string({ minLength: 1, unit: "grapheme" }),
    fc.constantFrom("desktop", "plan", "changes"),
    (id, tab) => {
      expect(placeOf(paths.task(id, tab))).toEqual({ page: "task", taskId: id, tab });
      expect(placeOf(paths.project(id))).toEqual({ page: "board", projectId: id });
      expect(placeOf(paths.projectSettings(id, "sandbox"))).toEqual({
        page: "project-settings",
        projectId: id,
        section: "sandbox",
      });
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each(["/tasks", "/tasks/1/nothing", "/tasks/%E0%A4", "/projects/1/settings/a/b"])("%s is no page", (path) => {
  expect(placeOf(path)).toEqual({ page: "unknown" });
});
