import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { OPINIONS_TURN } from "@deskhand/protocol";
import { createPlaces } from "../../../base/bounds.ts";
import type { Db } from "../../../base/db/db.ts";
import { createClient } from "../../../base/egress/client.ts";
import { UserError } from "../../../base/errors.ts";
import type { Bus } from "../../../base/events/bus.ts";
import type { Log } from "../../../base/log.ts";
import type { OutwardHandler } from "../../../base/outward.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import { findProject, settingsOf } from "../../../work/projects/queries.ts";
import { findTask } from "../../../work/tasks/queries.ts";
import type { Reporter } from "../../../work/threads/reporter.ts";
import { payerOf } from "../../../work/turns/payer.ts";
import { lastTurn } from "../../../work/turns/queries.ts";
import type { Sighting, Witness } from "../../../work/turns/witness.ts";
import type { Providers } from "../providers/providers.ts";
import type { Budgets } from "../usage/budgets.ts";
import { openTally } from "../usage/tally.ts";
import { sendError } from "./answers.ts";
import { deliverCount } from "./count.ts";
import { deliver } from "./deliver.ts";
import { capOutput, createImageFilter, mendCalls } from "./fit.ts";
import { findHosted } from "./hosted.ts";
import { createOutages } from "./outages.ts";
import { readInference } from "./request.ts";
import { findUpstream } from "./upstream.ts";
import { createWindowGuards } from "./window.ts";

interface Dependencies {
  db: Db;
  bus: Bus;
  budgets: Pick<Budgets, "admit">;
  providers: Providers;
  reporter: Pick<Reporter, "notice" | "restate">;
  witness: Witness;
  /** Resolves when the task's agent may change its files. */
  mayAnswer?(taskId: string): Promise<void>;
  settings: Pick<Settings, "proxy" | "modelPatienceSeconds">;
  log: Log;
}

const MAX_REQUESTS_AT_ONCE = 16;

const HOSTED_REMEDY =
  "The provider's own tools reach the network unseen by Deskhand. To allow them, turn on hosted tools in the project's Settings → Agent.";
const INTERRUPTION_MS = 30_000;

/** Carries a sandbox's inference requests to its task's provider, adds the key on the way, and sees how each ends. */
export function createModelGateway(dependencies: Dependencies): OutwardHandler {
  const { db, budgets, providers, reporter, witness, settings, log } = dependencies;
  const send = createClient(settings.proxy);
  const takePlace = createPlaces(MAX_REQUESTS_AT_ONCE);
  const patienceMs = settings.modelPatienceSeconds * 1000;
  const outageOf = createOutages(patienceMs);
  const imagesOf = createImageFilter();
  const guardOf = createWindowGuards();

  async function serve(taskId: string, request: IncomingMessage, response: ServerResponse, signal: AbortSignal) {
    const { model, projectId, reviewOf, createdBy } = await findTask(db, taskId);
    if (!model) throw new UserError("no_model", "This task has no model.");
    const turn = await lastTurn(db, taskId);
    const number = turn?.number ?? 0;
    const personId = payerOf([], turn, { createdBy }) ?? undefined;
    const payer = reviewOf ? { taskId: reviewOf, turn: OPINIONS_TURN, personId } : { taskId, turn: number, personId };
    const unrecorded = (err: unknown) => log.warn({ err, taskId }, "Could not record how a request to a model fared");
    let lane = "side";
    async function see(sighting: Sighting): Promise<void> {
      if (turn?.state !== "open" || lane === "count") return;
      await witness(turn, { ...sighting, side: lane === "side" }).catch(unrecorded);
    }

    try {
      const inference = await readInference(request, model.name);
      lane = inference.counts ? "count" : inference.lane;
      const project = settingsOf(await findProject(db, projectId));
      const hosted = project.hostedTools ? undefined : findHosted(inference.format, inference.json);
      if (hosted) {
        const text = `Deskhand refused a request to the model that has ${hosted}. ${HOSTED_REMEDY}`;
        await reporter.notice(taskId, "warning", text, `hosted:${number}`);
        throw new UserError("hosted_tool", text);
      }
      const refusal = inference.counts ? null : await budgets.admit(payer, project);
      if (refusal) {
        // An error would make the turn fail. The agent is about to be interrupted, and then withdraws the request.
        if (refusal.ending && !reviewOf) await delay(INTERRUPTION_MS, undefined, { signal });
        throw new UserError("over_budget", refusal.text);
      }
      const { limits, truncatesAt } = await providers.resolve({ provider: model.provider, model: model.name });
      capOutput(inference, limits);
      mendCalls(inference);
      const pair = `${taskId}:${model.provider}:${model.name}`;
      const images = imagesOf(pair, inference, limits);
      const reach = () => findUpstream(providers, send, model.provider);
      if (inference.counts) return await deliverCount({ inference, response, signal, upstream: await reach() });
      const account = { projectId, ...payer, provider: model.provider, model: model.name };
      await deliver({
        inference,
        response,
        signal,
        see,
        mayAnswer: () => dependencies.mayAnswer?.(taskId),
        patienceMs,
        outage: outageOf(`${taskId}:${number}:${lane}`),
        images,
        guard: truncatesAt ? guardOf(`${pair}:${lane}:${truncatesAt}`, inference.json, truncatesAt) : undefined,
        findUpstream: reach,
        openTally: (onEvent) => openTally(dependencies, account, inference, onEvent),
        tell: (level, text, key) => reporter.restate(taskId, level, text, `model:${key}`).catch(unrecorded),
      });
    } catch (error) {
      // Agents also ask for what is no inference, such as a list of models, and do without it.
      const refused = error instanceof UserError && error.code !== "not_inference" && !signal.aborted;
      if (refused) await see({ state: "refused", text: error.message });
      throw error;
    }
  }

  return {
    async request({ taskId }, request, response) {
      const gone = new AbortController();
      response.once("close", () => gone.abort());
      const release = takePlace(taskId);
      if (!release) return sendError(response, 429, `At most ${MAX_REQUESTS_AT_ONCE} requests may run at once.`, 1);
      try {
        await serve(taskId, request, response, gone.signal);
      } catch (error) {
        if (gone.signal.aborted) return;
        if (!(error instanceof UserError)) throw error;
        sendError(response, error.status, error.message);
      } finally {
        release();
      }
    },
  };
}
