import { setTimeout as sleep } from "node:timers/promises";
import { memberApi, type ServerEvent, type Task, tokenApi } from "@deskhand/protocol";
import { type Benchmark, compare } from "../results.ts";
import { FIGURES, type Figures, LINKS, LINKS_PER_VIEWER, startFleet, UNITS } from "./fleet.ts";
import type { Orchestrator } from "./orchestrator.ts";
import { type Viewer, watchTask } from "./viewer.ts";

const PEOPLE = Math.ceil(LINKS / 2);
const PROJECTS = Math.max(3, Math.ceil(LINKS / 10));
/** On a machine that cannot keep up, events come late. */
const PATIENCE_MS = 120_000;
/** The owner goes first, while there is nobody else. Each side has early and late turns, as threads grow. */
const ORDER = ["owner", "team", "team", "owner", "owner", "team"] as const;

/** One open page, and whose it is when the team has its turn. */
interface Seat {
  task: Task;
  projects: string[];
  /** A task of another project, which the page tries to follow too. */
  foreign: Task;
  token?: string;
}

function seatsAt(tasks: Task[], projects: string[]): Seat[] {
  return tasks.slice(0, PEOPLE).map((task, index) => {
    const own = [task.projectId, projects[(index + 1) % projects.length] ?? ""];
    return { task, projects: own, foreign: tasks.findLast(({ projectId }) => !own.includes(projectId)) ?? task };
  });
}

async function addPerson({ api }: Orchestrator, name: string, projects: string[]): Promise<string> {
  const { id } = await api.call(memberApi.addPerson, { body: { name } });
  for (const project of projects) await api.call(memberApi.set, { project, person: id, body: { role: "member" } });
  return (await api.call(tokenApi.create, { body: { name: "bench", user: id } })).secret;
}

function idIn(event: ServerEvent): string | null {
  if (event.type === "task") return event.task.id;
  return event.type === "changed" ? event.id : "taskId" in event ? event.taskId : null;
}

/** A page must hear of each of its projects and of its thread, and of nothing else but its own token's use. */
async function assertFiltered({ projects, task }: Seat, messages: Buffer[], tasks: Task[]): Promise<void> {
  const projectOf = new Map(tasks.map(({ id, projectId }) => [id, projectId]));
  const unheard = new Set([...projects, task.id]);
  const deadline = Date.now() + PATIENCE_MS;
  while (messages.length > 0 || unheard.size > 0) {
    const message = messages.shift();
    if (!message) {
      if (Date.now() > deadline) throw new Error(`The page of ${task.id} heard nothing of ${[...unheard].join(", ")}`);
      await sleep(100);
      continue;
    }
    const event: ServerEvent = JSON.parse(message.toString());
    if (event.type === "following" || (event.type === "changed" && event.topic === "access")) continue;
    const id = idIn(event) ?? "";
    if (!projects.includes(projectOf.get(id) ?? id)) throw new Error(`A page got another's event: ${message}`);
    if (event.type === "task") unheard.delete(event.task.projectId);
    if (event.type === "delta" || event.type === "entry") unheard.delete(event.taskId);
  }
}

/** 200 working agents, with a page open for each of 100 people, against the same pages all opened by one owner. */
export const team: Benchmark = {
  names: FIGURES.map((name) => `team-${name}`),
  async run({ say }) {
    const fleet = await startFleet((line) => say(`team: ${line}`));
    const { orchestrator, tasks } = fleet;

    async function takeTurn(side: (typeof ORDER)[number], seats: Seat[]): Promise<Figures[]> {
      const isTeam = side === "team";
      for (const [index, seat] of seats.entries()) {
        if (isTeam) seat.token ??= await addPerson(orchestrator, `Person ${index}`, seat.projects);
      }
      const viewers: Viewer[] = [];
      try {
        for (const [index, { task, foreign, token = "" }] of seats.entries()) {
          const own = isTeam && { token, alsoFollows: [foreign.id], keeps: true };
          viewers.push(await watchTask(orchestrator, task.id, { hasScreen: index < LINKS / LINKS_PER_VIEWER, ...own }));
        }
        const figures = await fleet.measure(viewers, 2);
        if (isTeam)
          for (const [index, seat] of seats.entries()) await assertFiltered(seat, viewers[index]?.kept ?? [], tasks);
        say(`team: ${seats.length} pages of the ${side} were measured`);
        return figures;
      } finally {
        for (const viewer of viewers) viewer.close();
      }
    }

    try {
      const projects: string[] = [];
      while (projects.length < PROJECTS) projects.push(await fleet.addProject(`fleet-${projects.length}`));
      await fleet.growTo(LINKS, projects);
      const seats = seatsAt(tasks, projects);
      const taken = { owner: [] as Figures[], team: [] as Figures[] };
      for (const side of ORDER) taken[side].push(...(await takeTurn(side, seats)));
      return FIGURES.map((name) => {
        const samples = (figures: Figures[]) => figures.map((each) => each[name]);
        const target = name === "steps" ? undefined : "At most 1.2";
        return compare(`team-${name}`, UNITS[name], samples(taken.team), samples(taken.owner), target);
      });
    } finally {
      await fleet.stop();
    }
  },
};
