import {
  changeApi,
  permissionApi,
  planApi,
  projectApi,
  providerApi,
  type ResponseOf,
  type Route,
  taskApi,
} from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { About, Action } from "../../base/routes/audit.ts";
import type { Handler, Request } from "../../base/routes/handler.ts";
import { placeOf } from "../../work/audit/record.ts";

type Note = [action: Action, text: string, about?: About];
type Describe<R extends Route> = (request: Request<R>, result: ResponseOf<R>) => Note | false | undefined;

const on = <R extends Route>(route: R, describe: Describe<R>) =>
  [route, describe as unknown as (request: Request<Route>, result: unknown) => Note | false | undefined] as const;

const count = (number: number, one: string, many: string) => `${number} ${number === 1 ? one : many}`;

/** Texts are made of names that the server has accepted, never of an address as it was sent: that may hold a token. */
const NOTABLE = new Map<Route, ReturnType<typeof on>[1]>([
  on(planApi.approve, ({ body }) => [
    "plan.approve",
    `Approved the plan${body.commit ? ` at ${body.commit.slice(0, 12)}` : ""}.`,
  ]),
  on(changeApi.merge, ({ body }, { branch, stage }) => {
    const how = body.method === "squash" ? ", squashed" : "";
    return ["task.merge", `${stage === "done" ? "Merged" : "Asked to merge"} ${branch}${how}.`];
  }),
  on(permissionApi.decide, ({ body: { seq, decision } }) => [
    "permission.decide",
    `${decision === "deny" ? "Denied" : "Allowed"} the command at ${seq} in the thread${decision === "allow_turn" ? ", and the rest of its turn" : ""}.`,
  ]),
  on(taskApi.remove, () => ["task.delete", "Deleted the task."]),
  on(providerApi.connect, (_, { name, hasKey, headers }) => {
    const extra = headers.length > 0 ? ` and ${count(headers.length, "extra header", "extra headers")}` : "";
    return ["provider.connect", `Connected the provider "${name}", with ${hasKey ? "a" : "no"} key${extra}.`];
  }),
  on(providerApi.remove, ({ params }) => ["provider.remove", `Removed the provider "${params.provider}" and its key.`]),
  on(projectApi.create, (_, { id, repositories }) => {
    const held = repositories.filter(({ credential }) => credential !== "none").map(({ name }) => name);
    const credentials = held.length > 0 ? `, with a credential for ${held.join(", ")}` : "";
    return ["project.create", `Added the project${credentials}.`, { project: id }];
  }),
  on(projectApi.update, ({ body: { name, settings } }) => {
    const changed = [...(name === undefined ? [] : ["name"]), ...Object.keys(settings ?? {})];
    return changed.length > 0 && ["project.change", `Set ${changed.join(", ")}.`];
  }),
  on(projectApi.apply, ({ body }, { projectId, created, changes }) => {
    if (body.dryRun || projectId === null || changes.length === 0) return undefined;
    const text = `Applied a YAML file, with ${count(changes.length, "change", "changes")}.`;
    return [created ? "project.create" : "project.change", text, { project: projectId }];
  }),
  on(projectApi.remove, () => ["project.delete", "Deleted the project, with its tasks and credentials."]),
  on(projectApi.addRepository, (_, { repositories }) => {
    const names = repositories.map(({ name, credential }) =>
      credential === "none" ? name : `${name} (${credential})`,
    );
    return ["repository.attach", `Attached a repository. The project now has ${names.join(", ")}.`];
  }),
  on(projectApi.updateRepository, ({ params, body: { credential } }, { repositories }) => {
    const name = repositories.find(({ id }) => id === params.repository)?.name ?? params.repository;
    if (credential === undefined) return ["repository.change", `Changed the repository ${name}.`];
    return ["repository.credential", `${credential ? "Replaced" : "Forgot"} the credential of ${name}.`];
  }),
  on(projectApi.removeRepository, ({ params }) => [
    "repository.detach",
    `Detached the repository ${params.repository}, and forgot any credential for it.`,
  ]),
]);

/** Has the routes above write to the audit log once they have succeeded. Others call `audit` themselves. */
export function audited(db: Db, handlers: Handler[]): Handler[] {
  return handlers.map((handler) => {
    const describe = NOTABLE.get(handler.route);
    if (!describe) return handler;
    async function run(request: Request<Route>): Promise<unknown> {
      // Looked up first, since a deletion takes the names with it.
      const place = await placeOf(db, request.params);
      const result = await handler.run(request);
      const note = describe?.(request, result);
      if (note) await request.audit(note[0], note[1], note[2] ?? { place });
      return result;
    }
    return { route: handler.route, run };
  });
}
