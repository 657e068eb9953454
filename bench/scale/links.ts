import { type Benchmark, compare } from "../results.ts";
import { FIGURES, type Figures, LINKS, LINKS_PER_VIEWER, startFleet, UNITS } from "./fleet.ts";
import { type Viewer, watchTask } from "./viewer.ts";

/** Enough to take in a few full garbage collections, between which the server's memory climbs. */
const WINDOWS = 7;

/** 200 working agents and 50 viewers on one orchestrator, against a tenth of each. */
export const links: Benchmark = {
  names: FIGURES.map((name) => `links-${name}`),
  async run({ say }) {
    const fleet = await startFleet((line) => say(`links: ${line}`));
    const viewers: Viewer[] = [];

    async function measureAt(project: string, count: number, windows: number): Promise<Figures[]> {
      await fleet.growTo(count, [project]);
      for (let at = viewers.length * LINKS_PER_VIEWER; at < count; at += LINKS_PER_VIEWER) {
        viewers.push(await watchTask(fleet.orchestrator, fleet.tasks[at]?.id ?? ""));
      }
      return fleet.measure(viewers, windows);
    }

    try {
      const project = await fleet.addProject("fleet");
      const tenth = await measureAt(project, Math.ceil(LINKS / 10), 1);
      const whole = await measureAt(project, LINKS, WINDOWS);
      return FIGURES.map((name) => {
        const samples = (figures: Figures[]) => figures.map((each) => each[name]);
        return compare(`links-${name}`, UNITS[name], samples(whole), samples(tenth));
      });
    } finally {
      for (const viewer of viewers) viewer.close();
      await fleet.stop();
    }
  },
};
