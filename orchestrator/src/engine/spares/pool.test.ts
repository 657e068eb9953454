import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createLog } from "../../base/log.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { createLoans } from "../capacity/loans.ts";
import { createPool } from "./pool.ts";
import type { Recipe } from "./recipe.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** The real pool and loans, over sandboxes that are only names: the project's, and a number. */
function rig(count: number, ...recent: string[]) {
  const world = { recent, places: 10, quiet: true, key: "first", model: "first", broken: "", made: 0 };
  const recipeOf = vi.fn(async () => ({ key: world.key, warm: { agent: { model: world.model } } }) as Recipe);
  const loans = createLoans();
  const running = new Map<string, { die(): void }>();
  const pool = createPool({
    count,
    log: createLog("silent"),
    recentProjects: async () => world.recent,
    recipeOf,
    capacity: {
      spareRoom: async () => world,
      borrow: async (borrower, giveWay) => loans.lend(borrower, world.places, giveWay),
      reclaim: async () => loans.keepWithin(world.places),
    },
    projectSandboxes: {
      open(projectId) {
        const id = `${projectId} ${++world.made}`;
        const closed = new Promise<void>((die) => running.set(id, { die }));
        const call = () => (world.broken === projectId ? Promise.reject(new Error("No")) : Promise.resolve({}));
        const leave = async () => void running.delete(id);
        return { id, link: Promise.resolve({ closed, call } as unknown as Link), handOver: leave, remove: leave };
      },
    },
  });

  /** Tends once a second, and gives the spares that are then there. */
  async function after(seconds: number): Promise<string[]> {
    for (let passed = 0; passed < seconds; passed++) {
      await pool.tend();
      await vi.advanceTimersByTimeAsync(1000);
    }
    return [...running.keys()];
  }
  const take = async (projectId: string, suits = true) => (await pool.find(projectId, async () => suits))();
  return { world, loans, running, pool, recipeOf, after, take };
}

test("spares go round the latest projects one at a time, and follow as those change", async () => {
  const { world, after } = rig(3, "shop", "blog");
  expect(await after(1)).toEqual(["shop 1"]);
  expect(await after(5)).toEqual(["shop 1", "blog 2", "shop 3"]);
  world.recent = ["wiki", "docs", "shop", "blog"];
  expect(await after(5)).toEqual(["shop 1", "wiki 4", "docs 5"]);
  world.recent = [];
  expect(await after(1)).toEqual([]);
});

test("a spare is taken once, and only by a task of its project that it suits", async () => {
  const { pool, loans, after, take } = rig(1, "shop");
  await after(1);
  expect([await take("blog"), await take("shop", false)]).toEqual([undefined, undefined]);
  const rivals = [await pool.find("shop", async () => true), await pool.find("shop", async () => true)];
  expect(rivals.map((rival) => rival())).toEqual(["shop 1", undefined]);
  expect(loans.count()).toBe(0);
  expect(await after(1)).toEqual(["shop 2"]);
});

test("no task gets a spare from before a change to its project, but one may get a spare with an older model", async () => {
  const { world, pool, after, take } = rig(1, "shop");
  await after(1);
  world.key = "second";
  expect(await take("shop")).toBeUndefined();
  expect(await after(1)).toEqual(["shop 2"]);
  world.model = "second";
  await pool.dropOutdated();
  expect(await after(1)).toEqual(["shop 3"]);
  world.model = "third";
  expect(await take("shop")).toBe("shop 3");
});

test("tending a spare reads no recipe, and a change while one is being opened outdates it", async () => {
  const { world, pool, recipeOf, after } = rig(1, "shop");
  const expected = pool.expect("shop");
  world.key = "second";
  await Promise.all([expected, pool.dropOutdated()]);
  expect(await after(20)).toEqual(["shop 2"]);
  recipeOf.mockClear();
  expect(await after(20)).toEqual(["shop 2"]);
  expect(recipeOf).not.toHaveBeenCalled();
});

test("none starts while a task does, and each gives its place up at once", async () => {
  const { world, loans, running, after } = rig(2, "shop", "blog");
  world.quiet = false;
  expect(await after(3)).toEqual([]);
  world.quiet = true;
  await after(3);
  world.places = 1;
  loans.keepWithin(1);
  expect([...running.keys()]).toEqual(["shop 1"]);
  world.recent = ["blog", "shop"];
  expect(await after(3)).toEqual(["blog 3"]);
});

test("with no spares wanted, an expected task still has its sandbox started early, and one that never comes leaves none", async () => {
  const { pool, after, take } = rig(0, "shop");
  await Promise.all([pool.expect("shop"), pool.expect("shop")]);
  expect(await after(3)).toEqual(["shop 1"]);
  expect(await take("shop")).toBe("shop 1");
  await pool.expect("shop");
  expect(await after(20)).toEqual([]);
});

test("a spare that dies is replaced after a pause", async () => {
  const { running, after, take } = rig(1, "shop");
  await after(1);
  running.get("shop 1")?.die();
  expect(await after(2)).toEqual([]);
  expect(await take("shop")).toBeUndefined();
  expect(await after(5)).toEqual(["shop 2"]);
});

test("a project whose spares fail is tried ever less often, holds up no other, and is tried at once when it changes", async () => {
  const { world, pool, after } = rig(2, "shop", "blog");
  world.broken = "shop";
  expect(await after(600)).toEqual(["blog 2"]);
  expect(world.made).toBe(8);
  Object.assign(world, { broken: "", key: "mended" });
  await pool.dropOutdated();
  expect(await after(1)).toEqual(["shop 9"]);
});

test("the making of a task does not wait long for a spare whose recipe is slow to read", async () => {
  const { pool, recipeOf } = rig(1, "shop");
  recipeOf.mockReturnValue(new Promise(() => {}));
  const expected = vi.fn();
  void pool.expect("shop").then(expected);
  await vi.advanceTimersByTimeAsync(1000);
  expect(expected).toHaveBeenCalled();
});
