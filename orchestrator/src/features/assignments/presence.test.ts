import fc from "fast-check";
import { expect, test } from "vitest";
import { createPresence } from "./presence.ts";

const TASKS = ["one", "two"];

function pageOf(id: string) {
  const page = {
    person: { id, name: id },
    open: [] as string[],
    heard: 0,
    shown: new Map<string, string[]>(),
    send({ taskId, people }: { taskId: string; people: { id: string }[] }) {
      page.heard++;
      page.shown.set(taskId, people.map((person) => person.id).sort());
    },
  };
  return page;
}

test("one person hears nothing, however many pages they open and close", () => {
  const presence = createPresence();
  const pages = [pageOf("ada"), pageOf("ada")];
  for (const taskIds of [TASKS, ["one"], []]) for (const page of pages) presence.watch(page, taskIds);
  expect(pages.map(({ heard }) => heard)).toEqual([0, 0]);
  expect(presence.of("one")).toEqual([]);
});

test("each page knows who else has its tasks open, and hears of no other task", () => {
  const steps = fc.array(fc.tuple(fc.nat(3), fc.subarray(TASKS)), { maxLength: 30 });
  const property = fc.property(steps, (moves) => {
    const presence = createPresence();
    const pages = ["ada", "ada", "ben", "cy"].map(pageOf);
    for (const [index, taskIds] of moves) {
      const moved = pages[index] ?? expect.unreachable();
      moved.open = taskIds;
      for (const taskId of TASKS) if (!taskIds.includes(taskId)) moved.shown.delete(taskId);
      presence.watch(moved, taskIds);
      for (const taskId of TASKS) {
        const there = new Set(pages.filter(({ open }) => open.includes(taskId)).map(({ person }) => person.id));
        for (const { person, open, shown } of pages) {
          if (open.includes(taskId)) expect(shown.get(taskId) ?? [person.id]).toEqual([...there].sort());
          else expect(shown.has(taskId)).toBe(false);
        }
      }
    }
  });
  fc.assert(property, { seed: 18 });
});
