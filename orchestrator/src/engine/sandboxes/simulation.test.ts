import { expect, test } from "vitest";
import { atRest } from "../../work/sandboxes/states.ts";
import { Simulation } from "./testing/simulation.ts";

const SCHEDULES = 10_000;

/** A linear congruential generator: enough to pick moves, and the same on every machine. */
function seeded(seed) {
  let state = Math.imul(seed, 2654435761) >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

// Nothing here wakes the reconciler: its jobs start at random, so they are lost, late and repeated all the time.
const MOVES = Object.entries({
  step: [130, (world) => world.step()],
  job: [9, (world) => world.startJob()],
  sweep: [1, (world) => world.startSweep()],
  boot: [10, (world) => world.boot()],
  deliver: [14, (world) => world.deliver()],
  work: [14, (world) => world.work()],
  time: [8, (world) => world.pass(10_000)],
  want: [2, (world) => world.want(world.pick(["running", "running", "sleeping", "stopped"]))],
  discard: [1, (world) => world.pick([true, false, false, false]) && world.discard()],
  engineBack: [6, (world) => Object.assign(world, { engineUp: true })],
  accident: [
    2,
    (world) =>
      world.pick([
        () => world.killAgent(),
        () => world.killContainer(),
        () => world.removeVolume(),
        () => world.cutLink(),
        () => world.killOrchestrator(),
        () => Object.assign(world, { engineUp: false }).killContainer(true),
      ])(),
  ],
}).flatMap(([, [weight, move]]) => Array(weight).fill(move));

async function settle(world) {
  Object.assign(world, { faulty: false, engineUp: true });
  for (let round = 0; round < 20; round++) {
    const before = world.row;
    world.startJob();
    world.startSweep();
    while (await world.step());
    world.boot();
    while (world.deliver());
    world.pass(30_000);
    if (round > 1 && world.row === before && atRest(world.row)) return true;
  }
  return false;
}

function faultsOf(world) {
  const { row, box } = world;
  const running = [...world.boxes].filter(([, { container }]) => container === "running").map(([id]) => id);
  return [
    ...world.broken,
    Math.max(box?.work ?? 0, world.checkpoint) < world.owed && "acknowledged work is gone",
    [...world.boxes.keys()].some((id) => id !== row.id) && "a sandbox is left over",
    String(running) !== (row.state === "running" ? row.id : "") && `running: ${running}`,
    row.state === "running" && (box?.agent !== "alive" || box.attempt !== row.attempt) && "running with no agent",
    row.state === "stopped" && (box?.container ?? "none") !== "none" && "a stop left a container",
    row.state === "stopped" && box && !row.unsaved && "a stop kept a volume and did not say why",
    row.restarts > 3 && "too many restarts",
  ].filter(Boolean);
}

test(`${SCHEDULES} schedules of faults keep the invariants, and settle`, { timeout: 600_000 }, async () => {
  const endings = new Map();
  let worked = 0;
  for (let seed = 1; seed <= SCHEDULES; seed++) {
    const world = new Simulation(seeded(seed));
    world.want("running");
    for (let moves = 0; moves < 700; moves++) await world.pick(MOVES)(world);
    const faults = (await settle(world)) ? faultsOf(world) : ["it never settled"];
    if (faults.length > 0) expect.fail(`Seed ${seed}: ${faults.join("; ")}\n${JSON.stringify(world.row)}`);
    const ending = world.row.state === "stopped" && world.box ? "kept" : world.row.state;
    endings.set(ending, (endings.get(ending) ?? 0) + 1);
    if (world.owed > 0) worked += 1;
  }
  // The schedules must reach far enough to prove something.
  for (const state of ["running", "sleeping", "stopped", "kept", "failed"])
    expect(endings.get(state), state).toBeGreaterThan(20);
  expect(worked).toBeGreaterThan(SCHEDULES / 4);
});
