import manifest from "../../../package.json" with { type: "json" };
import { forgetExpired } from "../../api/access/expired.ts";
import type { Sessions } from "../../api/access/sessions.ts";
import type { Front } from "../../api/http/listener.ts";
import { approvals } from "../../features/approvals/feature.ts";
import { taskPeople } from "../../features/assignments/feature.ts";
import { automations } from "../../features/automations/feature.ts";
import { changes } from "../../features/changes/feature.ts";
import { checks } from "../../features/checks/feature.ts";
import { postedComments } from "../../features/comments/feature.ts";
import { comparisons } from "../../features/comparisons/feature.ts";
import { control } from "../../features/control/feature.ts";
import { demo } from "../../features/demo/feature.ts";
import { environments } from "../../features/environments/feature.ts";
import { followUps } from "../../features/follow-ups/feature.ts";
import { forgeTriggers } from "../../features/forge-triggers/feature.ts";
import { pullRequests } from "../../features/forges/feature.ts";
import { fullDisk } from "../../features/full-disk/feature.ts";
import { history } from "../../features/history/feature.ts";
import { network } from "../../features/network/feature.ts";
import { notifications } from "../../features/notifications/feature.ts";
import { secondOpinions } from "../../features/opinions/feature.ts";
import { outgoing } from "../../features/outgoing/feature.ts";
import { plans } from "../../features/plans/feature.ts";
import { previews } from "../../features/previews/feature.ts";
import { projects } from "../../features/projects/feature.ts";
import { providerTrials } from "../../features/provider-trials/feature.ts";
import { recordings } from "../../features/recordings/feature.ts";
import { retention } from "../../features/retention/feature.ts";
import { rewind } from "../../features/rewind/feature.ts";
import { screens } from "../../features/screens/feature.ts";
import { search } from "../../features/search/feature.ts";
import { sessionFiles } from "../../features/session-files/feature.ts";
import { startup } from "../../features/startup/feature.ts";
import { suggestions } from "../../features/suggestions/feature.ts";
import { summary } from "../../features/summary/feature.ts";
import { timeline } from "../../features/timeline/feature.ts";
import { volumes } from "../../features/volumes/feature.ts";
import { webhooks } from "../../features/webhooks/feature.ts";
import { startApi } from "./api.ts";
import { addReconciler, createEngine } from "./engine.ts";
import { type Foundations, layGround } from "./ground.ts";
import { createServices } from "./services.ts";

export interface App extends Front {
  sessions: Sessions;
  /** Refuses new work, and waits for what is under way. */
  drain(): Promise<void>;
  close(): Promise<void>;
}

/** The composition root. Each part names what it uses, and is given it from the layers below. */
export async function startApp(foundations: Foundations): Promise<App> {
  const ground = await layGround(foundations);
  const { add, parts, db, jobs, log, settings } = ground;
  const services = await createServices(ground);
  const engine = await createEngine(ground, services);
  const below = { ...ground, ...services, ...engine };

  const { scripts, setupScripts } = add(startup(below));
  const { editing } = add(projects({ ...below, startup: scripts, setup: setupScripts }));
  add(environments({ ...below, startup: scripts, setup: setupScripts }));
  const { reviews } = add(plans(below));
  const { seats } = add(control(below));
  const { frames } = add(screens({ ...below, seats }));
  const checked = add(checks({ ...below, scripts: { setup: setupScripts, startup: scripts } }));
  add(approvals(below));
  // Before pull requests, whose needs would hide a conflict.
  const changed = add(changes({ ...below, checks: checked.gate }));
  const { summarize } = add(summary({ ...below, plans: reviews, changes: changed.reviews, checks: checked.gate }));
  const { workflow, openPulls } = add(pullRequests({ ...below, plans: reviews, summarize }));
  add(comparisons({ ...below, plans: reviews, withIssues: workflow }));
  add(postedComments({ ...below, plans: reviews, changes: changed.reviews }));
  const { presence } = add(taskPeople(below));
  add(followUps(below));
  add(rewind({ ...below, seats }));
  add(history({ ...below, finder: changed.reviews.finder, warner: changed.reviews.warner }));
  const { equipReviewer } = add(secondOpinions(below));
  add(network({ ...below, projects: editing }));
  add(suggestions({ ...below, projects: editing, scripts: { setup: setupScripts, startup: scripts } }));
  add(sessionFiles(below));
  add(previews(below));
  add(recordings(below));
  add(search(below));
  add(timeline(below));
  add(providerTrials(below));
  const { started } = add(forgeTriggers(below));
  add(automations({ ...below, workflow, openPulls }, started));
  add(demo({ ...below, projects: editing }));
  const { relay, poster } = add(outgoing(below));
  add(webhooks({ ...below, relay, poster }));
  add(notifications({ ...below, relay, poster }));
  add(volumes(below));
  add(fullDisk(below));
  add(retention({ ...below, forgetExpired: (now) => forgetExpired(db, now) }));

  const afterWork = (taskId: string) => changed.afterWork(taskId).then(() => checked.catchUp(taskId));
  addReconciler({ ...below, frames, seats, startup: scripts, hasPlan: reviews.exists, afterWork, equipReviewer });
  const front = await startApi({ ...below, workflow, presence, version: manifest.version });
  for (const part of parts) await part.start?.();
  await jobs.start(parts.flatMap((part) => part.jobs ?? []));

  return {
    ...front,
    async drain() {
      log.info("Stopping, once the work under way is done");
      const unfinished = await ground.drain.finish(AbortSignal.timeout(Math.round(settings.drainSeconds * 1000)));
      if (unfinished > 0) log.warn({ unfinished }, "Requests were cut off at the end of the drain");
    },
    async close() {
      await jobs.close();
      // All are told before any is waited for, since one may be waiting for a request of another's.
      await Promise.all(parts.toReversed().map((part) => part.close?.()));
    },
  };
}
