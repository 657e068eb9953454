import { randomBytes } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import type { Actor, Input, ResponseOf, Role, Route, Subject } from "@deskhand/protocol";
import { onTestFinished } from "vitest";
import { createDb } from "../../../base/db/db.ts";
import { createJobs, type Jobs } from "../../../base/jobs/jobs.ts";
import { createLog } from "../../../base/log.ts";
import type { Request } from "../../../base/routes/handler.ts";
import { checkInput } from "../../../base/routes/input.ts";
import { readSettings } from "../../../base/settings/settings.ts";
import { createVault } from "../../../base/vault.ts";
import { createTestDatabase } from "../../../host/postgres/testing/database.ts";
import { serveLoopback } from "../../../services/web/testing/loopback.ts";
import type { Feature } from "../../../work/feature.ts";
import { openRoster } from "../../../work/people/roster.ts";
import { addPerson, setRole } from "../../../work/people/store.ts";
import { createRig } from "../../../work/tasks/testing/rig.ts";
import { taskPeople } from "../../assignments/feature.ts";
import { notifications } from "../../notifications/feature.ts";
import { webhooks } from "../../webhooks/feature.ts";
import { outgoing } from "../feature.ts";

/** Webhooks and notifications on a real database and job queue, with one receiver on loopback. */
export async function createWorld() {
  const database = await createTestDatabase();
  const rig = createRig(createDb(database.pool));
  const roster = await openRoster(rig.db, rig.bus);
  const received: { path: string; headers: IncomingHttpHeaders; body: string }[] = [];
  /** By path. 0 never answers, and the default is 200. */
  const statuses: Record<string, number> = {};
  const receiver = await serveLoopback(async (request, response) => {
    const { url: path = "", headers } = request;
    const body = await text(request);
    const status = statuses[path] ?? 200;
    received.push({ path, headers, body });
    if (status) response.writeHead(status).end();
  });
  const settings = readSettings({
    DESKHAND_PRIVATE_HOSTS: `127.0.0.1:${receiver.port}`,
    DESKHAND_NOTIFY_SECONDS: "3600",
  });
  const given = { ...rig, roster, settings, log: createLog("silent"), vault: createVault(randomBytes(32)) };
  const assigning = taskPeople(given);
  rig.parts.push(assigning);
  let parts: Feature[] = [];
  let jobs: Jobs;

  async function start(): Promise<void> {
    jobs = createJobs({ ...given, database: database.config });
    const shared = outgoing({ ...given, jobs });
    parts = [assigning, shared, ...[webhooks, notifications].map((part) => part({ ...given, ...shared, jobs }))];
    await shared.start?.();
    await jobs.start(parts.flatMap((part) => part.jobs ?? []));
  }
  async function stop(): Promise<void> {
    await jobs.close();
    for (const part of parts) part.close?.();
  }
  await start();
  onTestFinished(() => stop().then(receiver.close).then(database.close));

  function as(subject: Subject) {
    const actor: Actor = { kind: "token", name: "tests", address: null, person: subject.person ?? undefined };
    async function call<R extends Route>(route: R, input: Input<R>): Promise<ResponseOf<R>> {
      const { query = {}, body, ...params } = input as { query?: unknown; body?: unknown };
      const handler = parts.flatMap((part) => part.routes ?? []).find((each) => each.route === route);
      const parsed = {
        query: route.query && checkInput(route.query, query),
        body: route.body && checkInput(route.body, body),
      };
      const request = { ...parsed, params, subject, actor, request: { host: "deskhand.test" } };
      return (await handler?.run(request as unknown as Request<Route>)) as ResponseOf<R>;
    }
    return { id: subject.person?.id ?? "", subject, actor, call };
  }

  async function join(name: string, roles: Record<string, Role>) {
    const { id } = await rig.transact((unit) => addPerson(unit, { name }));
    for (const [projectId, role] of Object.entries(roles))
      await rig.transact((unit) => setRole(unit, projectId, id, role));
    return as(roster.subjectOf(id));
  }

  /** A task whose changes wait for review. */
  async function inReview(projectId: string, title: string, by?: Actor) {
    const input = { prompt: title, skipPlan: true, start: true, waitsFor: [] };
    const task = await rig.workflow.create(projectId, input, { by });
    await rig.playTurn(task.id);
    await atRest(task.id);
    return task;
  }

  /** There is no reconciler here, so the test moves the sandbox. */
  async function atRest(taskId: string, state = "sleeping"): Promise<void> {
    const change = "update sandboxes set wanted = 'sleeping', state = $2 where task_id = $1";
    await database.pool.query(change, [taskId, state]);
    rig.bus.publish({ type: "task", taskId });
  }

  return {
    ...{ ...given, pool: database.pool, start, stop, as, join, inReview, atRest, statuses },
    owner: as(roster.firstAdmin()),
    jobsOf: () => parts.slice(1).flatMap((part) => part.jobs ?? []),
    address: (path: string) => receiver.url + path,
    received: (path: string) => received.filter((each) => each.path === path),
  };
}
