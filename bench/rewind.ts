import { taskApi } from "@deskhand/protocol";
import { turn } from "../e2e/testing/agents.ts";
import { firstWork, laterWork, stateOf } from "../e2e/testing/rewind.ts";
import { BRIGHT_README } from "./first-frame.ts";
import { machineAtRest } from "./machine.ts";
import { type Benchmark, compare } from "./results.ts";
import { streamedFrame } from "./start.ts";

const ROUNDS = 5;

/** From the command to the end of the rewind with its push, against from `task resume` to the first frame. */
export const rewind: Benchmark = {
  names: ["rewind"],
  async run({ startServer, say }) {
    const server = await startServer();
    const project = await server.addProject({ upstream: server.upstream({ "README.md": BRIGHT_README }) });
    const [rewinds, wakes]: [number[], number[]] = [[], []];
    async function time(samples: number[], work: () => Promise<unknown>): Promise<void> {
      await machineAtRest();
      const began = Date.now();
      await work();
      samples.push(Date.now() - began);
    }

    // The first round only fills the machine's caches.
    for (let round = 0; round <= ROUNDS; round++) {
      say(round === 0 ? "rewind: warming up" : `rewind: round ${round} of ${ROUNDS}`);
      // The first frame is told by the README, which must stay as it is.
      const task = await server.startTask(firstWork.replaceAll("README.md", "notes.md"), { project });
      await task.settled();
      const before = await stateOf(task);
      await turn(task, laterWork);
      await time(rewinds, () => server.json("task", "rewind", task.id, "--before", "2"));
      if ((await stateOf(task)) !== before) throw new Error("The rewind did not bring the files back");

      await task.act("sleep");
      await task.settled();
      await time(wakes, () => server.json("task", "resume", task.id).then(() => streamedFrame(server, task.id)));
      await server.api.call(taskApi.remove, { task: task.id });
    }
    return [compare("rewind", "ms", rewinds.slice(1), wakes.slice(1), "at most 1.25")];
  },
};
