import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../base/errors.ts";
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

test("a message to a done task is refused with the way to go on", () => {
  const done = { stage: "done", nextStage: null, skipPlan: true, cancelledFrom: null } as const;
  expect(() => headFor(done, "message")).toThrow("follow it up");
});
