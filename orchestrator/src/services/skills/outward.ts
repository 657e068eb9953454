import type { ServerResponse } from "node:http";
import { MAX_LINE_BYTES, readAll, ScriptCall, type SkillCopy, skillRequests } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import { createPlaces } from "../../base/bounds.ts";
import type { Db } from "../../base/db/db.ts";
import { invalidInput, notFound, UserError } from "../../base/errors.ts";
import { type Caller, type OutwardHandler, refusePages } from "../../base/outward.ts";
import { readJson } from "../../base/routes/input.ts";
import type { Vault } from "../../base/vault.ts";
import { assertCurrent } from "../../work/aggregate/epoch.ts";
import type { Link } from "../../work/sandboxes/link.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { commandFor } from "./command.ts";
import { findSkill, skillsOf } from "./queries.ts";
import { runScript } from "./run.ts";
import { skillFiles, skillSecrets } from "./tables.ts";

interface Dependencies {
  db: Db;
  vault: Vault;
  linkOf(taskId: string): Pick<Link, "stream"> | undefined;
}

/** Fewer than the sandbox has users for, since one whose script was just stopped takes a moment to come free. */
const MAX_AT_ONCE = 6;

/** Skills as a sandbox reaches them. No reply holds a secret: those go only to the keeper, over the link. */
export function createSkillService({ db, vault, linkOf }: Dependencies): OutwardHandler {
  const takePlace = createPlaces(MAX_AT_ONCE);

  const load = ({ projectId }: Caller, name: string) =>
    db.transaction(async (tx) => {
      const { projectIds } = await findSkill(tx, name);
      if (projectIds && !projectIds.includes(projectId)) throw notFound("skill", name);
      const { path, base64, executable, skill } = skillFiles;
      const files = await tx.select({ path, base64, executable }).from(skillFiles).where(eq(skill, name)).orderBy(path);
      const sealed = await tx.select().from(skillSecrets).where(eq(skillSecrets.skill, name));
      const copy: SkillCopy = { name, files, secrets: sealed.map((secret) => secret.name) };
      return { copy, sealed };
    });

  async function run(caller: Caller, call: ScriptCall, response: ServerResponse): Promise<unknown> {
    if ((await findTask(db, caller.taskId)).reviewOf) {
      throw new UserError("reviewer", "A reviewer cannot run a script with a skill's secrets.", { status: 403 });
    }
    const { copy, sealed } = await load(caller, call.skill);
    const command = commandFor(copy, call.script, call.args);
    const secrets = Object.fromEntries(sealed.map(({ name, value }) => [name, vault.open(value)]));
    const stream = response.destroyed ? undefined : linkOf(caller.taskId)?.stream("script");
    if (!stream) throw new UserError("link_down", "The script was not started. Try again.", { status: 503 });
    response.once("close", () => stream.destroy());
    const { name: skill, files } = copy;
    return runScript(stream, { skill, files, command, input: call.input, secrets }, call.timeout_seconds);
  }

  async function answer(caller: Caller, path: string, body: unknown, response: ServerResponse): Promise<unknown> {
    if (path === skillRequests.list) return skillsOf(db, caller.projectId);
    if (path === skillRequests.copy)
      return (await load(caller, ScriptCall.pick({ skill: true }).parse(body).skill)).copy;
    if (path === skillRequests.run) return run(caller, ScriptCall.parse(body), response);
    throw notFound("route", path);
  }

  return {
    async request(caller, request, response) {
      refusePages(request);
      const release = takePlace(caller.taskId);
      if (!release) throw new UserError("busy", `At most ${MAX_AT_ONCE} skill calls run at once.`, { status: 429 });
      try {
        await assertCurrent(db, caller);
        const body = readJson(await readAll(request, MAX_LINE_BYTES));
        const reply = await answer(caller, request.url ?? "", body, response).catch((error) => {
          throw invalidInput(error);
        });
        response.end(Buffer.from(JSON.stringify(reply)));
      } finally {
        release();
      }
    },
  };
}
