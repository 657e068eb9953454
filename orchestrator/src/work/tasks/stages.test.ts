import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../base/errors.ts";
import { namesOf, slugOf, titleOf } from "./naming.ts";
import { admit, enter, headFor } from "./stages.ts";

const EVENTS = ["start", "message", "planned", "approve", "implemented", "merged", "cancel", "resume"];
const LIMITED = { planning: "planning", implementing: "implementation", code_review: "review" };
const limit = fc.option(fc.integer({ min: 1, max: 3 }));

test("no sequence of events reaches an illegal stage, passes a limit, or leaves room unused", () => {
  const events = fc.array(fc.tuple(fc.constantFrom(...EVENTS), fc.nat(4)), { maxLength: 150, size: "max" });
  const limits = fc.record({ planning: limit, implementation: limit, review: limit });
  fc.assert(
    fc.property(events, limits, (sequence, wip) => {
      const board = [0, 1, 2, 3, 4].map((n) => ({
        id: `${n}`,
        stage: "backlog",
        nextStage: null,
        cancelledFrom: null,
        skipPlan: n > 2,
        blockers: [],
      }));
      const count = (stage) => board.filter((task) => task.stage === stage).length;
      const approved = new Set();
      for (const [event, n] of sequence) {
        const wasDone = board[n].stage === "done";
        try {
          board[n].nextStage = headFor(board[n], event);
          if (event === "approve") approved.add(board[n].id);
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
        }
        const counts = Object.fromEntries(Object.keys(LIMITED).map((stage) => [stage, count(stage)]));
        for (const { id, stage } of admit(
          board.filter((task) => task.nextStage),
          counts,
          wip,
        ).moves) {
          Object.assign(board[id], enter(board[id], stage));
          if (count(stage) > (wip[LIMITED[stage]] ?? Infinity)) throw new Error(`${stage} is over its limit`);
          if (stage === "implementing" && !board[id].skipPlan && !approved.has(id)) throw new Error("Not approved");
        }
        if (wasDone && board[n].stage !== "done") throw new Error("Left done");
        if (board.some(({ nextStage }) => nextStage && count(nextStage) !== wip[LIMITED[nextStage]]))
          throw new Error("Waits with room");
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("any prompt gives a title, and a slug that git and Helix accept", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 300, size: "max" }), (prompt) => {
      expect(titleOf(prompt)).toMatch(/^.{1,81}$/u);
      expect(slugOf(titleOf(prompt))).toMatch(/^(?=.{1,25}$)[a-z0-9]+(-[a-z0-9]+)*$/);
    }),
    { seed: 2 },
  );
  expect(namesOf(12, "Réparer the checkout's rounding errors")).toEqual({
    branchName: "000012-reparer-the-checkout-s",
    planFolder: "design/tasks/000012_reparer-the-checkout-s",
  });
});
