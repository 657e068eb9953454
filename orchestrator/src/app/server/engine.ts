import type { Assignment } from "@deskhand/protocol/link";
import { createTaskViews } from "../../api/tasks/views.ts";
import type { ProjectCaller } from "../../base/outward.ts";
import { drained } from "../../base/routes/drain.ts";
import { createCapacity, defaultMaxAwake } from "../../engine/capacity/capacity.ts";
import { createLinks } from "../../engine/links/links.ts";
import { createOutwardServers, type OutwardServers } from "../../engine/links/outward-streams.ts";
import { createProjectSandboxes } from "../../engine/project-sandboxes/project-sandboxes.ts";
import { reconciler } from "../../engine/reconciler/reconciler.ts";
import { createEffects } from "../../engine/sandboxes/effects.ts";
import { createEquip } from "../../engine/sandboxes/equip.ts";
import { createReach } from "../../engine/sandboxes/reach.ts";
import { createSandboxWorld } from "../../engine/sandboxes/world.ts";
import { createSpares } from "../../engine/spares/spares.ts";
import { concludeTurn } from "../../engine/tasks/conclude.ts";
import { createWorkflow } from "../../engine/tasks/create-workflow.ts";
import { createDiscard } from "../../engine/tasks/discard.ts";
import { createOnce } from "../../engine/tasks/once.ts";
import { createTaskWatch } from "../../engine/tasks/watch.ts";
import { createTurnDriver } from "../../engine/turns/driver.ts";
import { followJournal } from "../../engine/turns/journal.ts";
import type { Seats } from "../../features/control/seats.ts";
import type { Frames } from "../../features/screens/frames.ts";
import type { StartupScripts } from "../../features/startup/startup.ts";
import { createSkillService } from "../../services/skills/outward.ts";
import { skillRoutes } from "../../services/skills/routes.ts";
import { createSkills } from "../../services/skills/skills.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { retryTurn } from "../../work/turns/retry.ts";
import type { Ground } from "./ground.ts";
import type { Services } from "./services.ts";

export type Engine = Awaited<ReturnType<typeof createEngine>>;

/** What features act on tasks and sandboxes with. */
export async function createEngine(ground: Ground, services: Services) {
  const { git, providers } = services;
  const { add, parts, db, bus, log, settings, runtime, drain } = ground;
  const skills = createSkillService({ ...ground, linkOf: (taskId): Link | undefined => links.get(taskId) });
  add({ routes: skillRoutes(createSkills(ground)), outward: { skills } });
  let outward: OutwardServers | undefined;
  const links = createLinks({
    ...ground,
    heartbeatMs: settings.heartbeatSeconds * 1000,
    outward() {
      outward ??= createOutwardServers(drained(drain, Object.assign({}, ...parts.map((part) => part.outward))), log);
      return outward;
    },
    followJournal: (link, caller, journalId) => followJournal(ground, link, caller, journalId),
    linked(...opened) {
      for (const part of parts) void part.linked?.(...opened);
    },
  });
  add({ close: links.close });
  let forProjects: OutwardServers<ProjectCaller> | undefined;
  const projectSandboxes = createProjectSandboxes({
    ...ground,
    outward() {
      forProjects ??= createOutwardServers<ProjectCaller>(
        Object.assign({}, ...parts.map((part) => part.outwardForProjects)),
        log,
      );
      return forProjects;
    },
  });
  add({ close: projectSandboxes.close });

  const maxAwake = settings.maxAwake ?? defaultMaxAwake((await runtime.capacity()).memoryMb);
  const capacity = createCapacity(db, settings, maxAwake);
  const spares = add(createSpares({ ...ground, ...services, capacity, projectSandboxes, count: settings.spares }));
  const views = createTaskViews({ db, parts, maxRestarts: settings.restartDelays.length, pushesOf: git.pushesOf });
  const watch = createTaskWatch(bus, views);
  const discard = createDiscard({ ...ground, links });
  const workflow = createWorkflow({ ...ground, git, providers, spares, views, discard });
  const reach = createReach(db, links, watch, workflow);
  return {
    links,
    projectSandboxes,
    maxAwake,
    capacity,
    spares,
    views,
    watch,
    workflow,
    reach,
    once: createOnce(db, views),
  };
}

interface FromFeatures {
  frames: Frames;
  seats: Seats;
  startup: StartupScripts;
  hasPlan(taskId: string): Promise<boolean>;
  afterWork(taskId: string): Promise<void>;
  equipReviewer(assignment: Assignment): Promise<Assignment>;
}

export function addReconciler(all: Ground & Services & Engine & FromFeatures): void {
  const perform = createEffects({ ...all, equip: createEquip(all) });
  all.add(
    reconciler({
      ...all,
      world: createSandboxWorld({ ...all, perform }),
      concludeTurn: (taskId) => concludeTurn(all, taskId),
      retryTurn: (taskId) => retryTurn(all, taskId),
      driveTurn: createTurnDriver({ ...all, silenceMs: all.settings.silenceSeconds * 1000 }),
    }),
  );
}
