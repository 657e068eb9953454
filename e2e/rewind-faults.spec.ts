import { rewindApi } from "@deskhand/protocol";
import pg from "pg";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { ensureServer } from "../orchestrator/src/host/postgres/server.ts";
import { turn } from "./testing/agents.ts";
import { faults } from "./testing/faults.ts";
import { expect, test } from "./testing/fixtures.ts";
import { firstWork, laterWork, recalled, stateOf } from "./testing/rewind.ts";

/** Holds up the write that would record a step, for as long as the test has the lock of that name. */
const TRAP = `create function trap() returns trigger language plpgsql as $$
  begin perform pg_advisory_xact_lock_shared(hashtext(coalesce(new.rewinding, 'done'))); return new; end $$;
  create trigger trap before update on sandboxes for each row
  when (old.rewinding is distinct from new.rewinding) execute function trap()`;

/** Each has done its work and not yet recorded it: the request, the checkpoint, the store, and the volume. */
const STEPS = ["saving", "placing", "restoring", "done"];

for (const victim of ["orchestrator", "container", "volume"] as const) {
  test(`a kill of the ${victim} in mid-rewind leaves one state or the other`, { tag: "@long" }, async ({
    startServer,
  }) => {
    test.slow();
    const server = await startServer({ DESKHAND_RESTART_DELAYS: "0,0,0,0,0,0,0,0" });
    const database = new pg.Client(await ensureServer({ home: server.home, cache: readSettings(server.env).cache }));
    await database.on("error", () => {}).connect();
    await database.query(TRAP);
    const task = await server.startTask(firstWork);
    await task.settled();
    const before = await stateOf(task);
    await turn(task, laterWork);
    const after = await stateOf(task);
    let isRewound = false;

    /** Rewinds and undoes by turns, so that each goes from the state that the last has left. */
    function ask(): Promise<unknown> {
      const asking = isRewound
        ? server.api.call(rewindApi.undo, { task: task.id })
        : server.api.call(rewindApi.rewind, { task: task.id, body: { before: 2 } });
      return asking.catch(() => {});
    }

    async function expectWhole(rewound: boolean, attempt: number): Promise<void> {
      isRewound = rewound;
      await task.until(({ settled, sandbox }) => settled && sandbox.state === "running" && sandbox.attempt >= attempt);
      expect(await stateOf(task)).toBe(rewound ? before : after);
      expect(task.pushed("kept.txt")).toBe(rewound ? "one\n" : "two\n");
      expect(await server.json("task", "turns", task.id)).toMatchObject([{ abandoned: false }, { abandoned: rewound }]);
    }

    for (const step of STEPS) {
      await test.step(`before "${step}" is recorded`, async () => {
        const { runtimeId, attempt } = (await task.show()).sandbox;
        await database.query("select pg_advisory_lock(hashtext($1))", [step]);
        const asking = ask();
        const waiters = () => database.query("select 1 from pg_locks where locktype = 'advisory' and not granted");
        await expect.poll(async () => (await waiters()).rowCount, { timeout: 120_000 }).toBe(1);
        if (victim === "orchestrator") await server.stop("SIGKILL");
        else await faults[victim].strike(task, runtimeId ?? "");
        await database.query("select pg_advisory_unlock_all()");
        if (victim === "orchestrator") await server.start();
        await asking;
        // Only a request that was never recorded is lost.
        const isLost = victim === "orchestrator" && step === "saving";
        await expectWhole(isLost ? isRewound : !isRewound, attempt + Number(faults[victim].crash));
      });
    }

    if (victim === "container") {
      await test.step("while the files are half replaced", async () => {
        const { attempt } = (await task.show()).sandbox;
        const wait = "until [ -e ~/.deskhand/replacing.json ] && [ ! -e new/b ]; do :; done";
        await task.sh(`setsid -f bash -c '${wait}; pkill -9 -u agent -f "worker[.]mjs"' &> /dev/null`);
        await ask();
        await expectWhole(true, attempt + 1);
        expect(await task.sh("cat build.log")).toBe("noise\n");
      });
    }
    expect(await recalled(task)).toEqual(isRewound ? ["early"] : ["early", "late"]);
    await database.end();
  });
}
