import { setTimeout as delay } from "node:timers/promises";
import { type AutomationChange, type AutomationRun, automationApi } from "@deskhand/protocol";
import { conflict, notFound } from "../../base/errors.ts";
import { newId } from "../../base/ids.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { ownAddress } from "../../base/routes/own-address.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { pairUp } from "../../services/agents/choice.ts";
import type { Providers } from "../../services/models/providers/providers.ts";
import { findProject, findSettings } from "../../work/projects/queries.ts";
import { choiceOf } from "../../work/tasks/choice.ts";
import { createEditing, type EditingNeeds, type Saved } from "./editing.ts";
import { queueAgain, queueByHand } from "./queue.ts";
import type { Runner } from "./runner.ts";
import { checkCron, checkZone } from "./schedule.ts";
import { makerFault } from "./standing.ts";
import { automationsOf, findAutomation } from "./store.ts";
import type { AutomationRow } from "./tables.ts";
import { listRuns, pausedFor, showAutomation, showSaved, showSchedule, type ViewNeeds } from "./view.ts";

export interface RoutesNeeds extends EditingNeeds, ViewNeeds {
  settings: Pick<Settings, "url">;
  providers: Pick<Providers, "resolve">;
}

export function automationRoutes(needs: RoutesNeeds, runner: Pick<Runner, "step">): Handler[] {
  const { db, clock, roster, providers } = needs;
  const editing = createEditing(needs);
  const originOf = ({ host }: { host: string }) => ownAddress(needs.settings, host);
  const idOf = async (place: Parameters<typeof findAutomation>[1]) => (await findAutomation(db, place)).id;

  /** Refuses now what would otherwise fail each run. */
  async function checkChoice(projectId: string, { agent, provider, model }: AutomationChange): Promise<void> {
    if (!agent && !provider) return;
    const settings = await findSettings(db, projectId);
    const choice = { agent: agent ?? undefined, provider: provider ?? undefined, model: model ?? undefined };
    const chosen = choiceOf(settings, choice);
    pairUp({ ...settings, ...chosen }, await providers.resolve(chosen));
  }

  /** Forges count in whole seconds, so a label can be told to be new only from the next one on. */
  async function listening(saved: Saved): Promise<Saved> {
    const { label, mention, listeningSince } = saved.row;
    const left = Math.ceil(listeningSince.getTime() / 1000) * 1000 - clock.now().getTime();
    return (label ?? mention) && left > 0 ? delay(Math.min(left, 1000), saved) : saved;
  }

  /** Starts the run at once if it can, so that the answer names its task. */
  async function runBy(automation: AutomationRow, queue: () => Promise<{ id: string }>): Promise<AutomationRun> {
    const fault = makerFault(roster, automation);
    if (fault) throw conflict("no_maker", fault);
    // A run whose task has only just ended is then not in the way.
    await runner.step(automation.id);
    const { id } = await queue();
    await runner.step(automation.id);
    const [run] = await listRuns(needs, automation, { limit: 1, only: id });
    if (!run) throw notFound("automation", automation.name);
    return run;
  }

  return [
    handle(automationApi.list, async ({ params, request }) => {
      const rows = await automationsOf(db, (await findProject(db, params.project)).id);
      return Promise.all(rows.map((row) => showAutomation(needs, row, originOf(request))));
    }),
    handle(automationApi.needs, ({ subject }) => pausedFor(needs, subject)),
    handle(automationApi.schedule, async ({ query }) => {
      checkCron(query.cron);
      checkZone(query.timezone);
      return showSchedule(query, clock.now());
    }),
    handle(automationApi.add, async ({ params, body, actor, request }) => {
      const { id } = await findProject(db, params.project);
      await checkChoice(id, body);
      return showSaved(needs, await editing.add(id, body, actor).then(listening), originOf(request));
    }),
    handle(automationApi.update, async ({ params, body, actor, request }) => {
      const row = await findAutomation(db, params);
      await checkChoice(row.projectId, { ...row, ...body });
      return showSaved(needs, await editing.update(row.id, body, actor).then(listening), originOf(request));
    }),
    handle(automationApi.rotate, async ({ params, actor, request }) =>
      showSaved(needs, await editing.rotate(await idOf(params), actor), originOf(request)),
    ),
    ...(["pause", "resume"] as const).map((action) =>
      handle(automationApi[action], async ({ params, actor, request }) =>
        showAutomation(needs, await editing[action](await idOf(params), actor), originOf(request)),
      ),
    ),
    handle(automationApi.remove, async ({ params, actor }) => editing.remove(await idOf(params), actor).then(done)),
    handle(automationApi.runs, async ({ params, query }) => listRuns(needs, await findAutomation(db, params), query)),
    handle(automationApi.run, async ({ params, body, actor }) => {
      const row = await findAutomation(db, params);
      return runBy(row, () => queueByHand(needs, row.id, body.key ?? newId(), actor));
    }),
    handle(automationApi.again, async ({ params, actor }) => {
      const row = await findAutomation(db, params);
      return runBy(row, () => queueAgain(needs, row.id, params.run, actor));
    }),
    handle(automationApi.drop, async ({ params, actor }) =>
      editing.drop(await idOf(params), params.run, actor).then(done),
    ),
  ];
}
