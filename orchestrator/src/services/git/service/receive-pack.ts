import { createHash } from "node:crypto";
import { UserError } from "../../../base/errors.ts";
import type { Caller } from "../../../base/outward.ts";
import { assertCurrent } from "../../../work/aggregate/epoch.ts";
import type { TaskRepository } from "../../../work/tasks/repositories.ts";
import type { TaskRow } from "../../../work/tasks/tables.ts";
import type { Context } from "../context/context.ts";
import type { Mirror } from "../core/mirror.ts";
import { SPECS_REF, servedRef, upstreamRef } from "../core/refs.ts";
import { rebaseAdvice } from "../mirror/removed.ts";
import { settleHeld } from "../mirror/settle.ts";
import { fixedHead, takeInAdvice } from "../mirror/their-head.ts";
import type { Pusher } from "../pushes/pusher.ts";
import { findBranch, recordPush } from "../pushes/rows.ts";
import { answerAs, bodyOf, type Exchange } from "../serving/exchange.ts";
import { band, FLUSH, packet, readSection } from "../serving/pkt-line.ts";
import { type Command, FETCH_FIRST, planRefusalOf, refusalOf } from "./policy.ts";
import { openQuarantine, type Quarantine } from "./quarantine.ts";

// Git's own receive-pack would update refs itself. Here the row is written first, with the epoch checked,
// and the refs follow from it.

export interface Pushing {
  context: Context;
  pusher: Pusher;
  caller: Caller;
  task: TaskRow;
  repository: TaskRepository;
}

const MAX_COMMAND_BYTES = 2 * 1024 * 1024;

export async function advertisePush(mirror: Mirror, { response }: Exchange): Promise<void> {
  const [refs, format] = await Promise.all([
    mirror.refs(servedRef(""), "refs/tags/"),
    mirror.run(["rev-parse", "--show-object-format"]).then((text) => text.trim()),
  ]);
  const lines = [...refs].map(([ref, id]) => `${id} ${ref}`);
  const [first = `${"0".repeat(format === "sha256" ? 64 : 40)} capabilities^{}`, ...others] = lines;
  // Deleting is offered so that it can be refused with a reason.
  const capabilities = `report-status delete-refs side-band-64k quiet ofs-delta object-format=${format}`;
  const packets = [`${first}\0${capabilities}`, ...others].map((line) => packet(`${line}\n`));
  answerAs(response, "receive-pack-advertisement").end(
    Buffer.concat([packet("# service=git-receive-pack\n"), FLUSH, ...packets, FLUSH]),
  );
}

export async function receivePack(pushing: Pushing, { request, response }: Exchange): Promise<void> {
  const { context, task, repository } = pushing;
  const { lines, rest, drain } = await readSection(bodyOf(request), MAX_COMMAND_BYTES);
  const commands = lines.filter((line) => !line.startsWith("shallow ")).map(parseCommand);
  const refusals = new Map(commands.map((command) => [command.ref, refusalOf(command, task, repository.primary)]));
  if (refusals.size < commands.length) throw new UserError("bad_push", "The push names one ref twice.");

  const allowed = commands.filter(({ ref }) => !refusals.get(ref));
  if (allowed.length > 0) {
    await context.inScratch(async (folder) => {
      const quarantine = openQuarantine(context.mirror(repository.id), folder, context.closing);
      const fault = await quarantine.receive(
        rest,
        allowed.map(({ commit }) => commit),
      );
      for (const command of allowed) {
        if (fault) refusals.set(command.ref, fault);
        else refusals.set(command.ref, await accept(pushing, command, quarantine));
      }
    });
  }
  await drain();

  const reasons = new Set([...refusals.values()].flatMap((reason) => (reason && reason !== FETCH_FIRST ? reason : [])));
  for (const reason of reasons) {
    // The pusher reports someone else's commits, to the agent as well.
    if (reason === takeInAdvice(task.branch ?? "", repository)) continue;
    const key = `refused:${repository.id}:${createHash("sha256").update(reason).digest("hex")}`;
    await context.reporter.notice(task.id, "warning", `A push to ${repository.name} was refused. ${reason}`, key);
  }

  answerAs(response, "receive-pack-result");
  // Before a large push, git probes with an empty one.
  if (commands.length === 0) return void response.end();
  const statuses = [...refusals].map(([ref, reason]) => packet(reason ? `ng ${ref} ${reason}\n` : `ok ${ref}\n`));
  const report = Buffer.concat([packet("unpack ok\n"), ...statuses, FLUSH]);
  const banded = lines.some((line) => line.split("\0")[1]?.includes("side-band-64k"));
  response.end(banded ? Buffer.concat([band(report), FLUSH]) : report);
}

function parseCommand(line: string): Command {
  const [, from, commit, ref] =
    /^([\da-f]{40,64}) ([\da-f]{40}|[\da-f]{64}) ([^\0\n ]{1,1000})(?:\0|$)/.exec(line) ?? [];
  if (!from || !commit || !ref) throw new UserError("bad_push", "That is not a git push.");
  return { from, commit, ref };
}

/** Returns what to tell git if the commit is not going upstream. */
function accept(pushing: Pushing, command: Command, quarantine: Quarantine): Promise<string | null> {
  const { ref, commit } = command;
  const { context, caller, task, repository } = pushing;
  const mirror = context.mirror(repository.id);
  const key = { taskId: task.id, repositoryId: repository.id, name: ref.slice(servedRef("").length) };
  return mirror.serving(async () => {
    if (ref === SPECS_REF) {
      const refusal = await planRefusalOf(mirror, command, task.planFolder ?? "", quarantine.options);
      if (refusal) return refusal;
    }
    await quarantine.admit();
    await context.db.transaction(async (tx) => {
      await assertCurrent(tx, caller);
      await recordPush(tx, key, commit);
    });
    try {
      await settleHeld(context, repository);
    } finally {
      context.bus.publish({ type: "task", taskId: task.id });
      pushing.pusher.wake(repository.id);
    }
    if (ref === SPECS_REF) return null;

    // Work that would overwrite someone else's is kept all the same, so that it cannot be lost.
    const upstream = await mirror.resolve(upstreamRef(key.name));
    const row = await findBranch(context.db, key);
    if (!row) return null;
    const fixed = await fixedHead(mirror, row, upstream, repository);
    const removed = await rebaseAdvice(mirror, row, { commit, upstream }, repository);
    return removed ?? (fixed && !(await mirror.contains(commit, fixed)) ? takeInAdvice(key.name, repository) : null);
  });
}
