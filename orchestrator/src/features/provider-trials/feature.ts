import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { CUSTOM_AGENT, type NewProviderTrial, type ProviderTrial, providerTrialApi } from "@deskhand/protocol";
import { UserError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { Drain } from "../../base/routes/drain.ts";
import { handle } from "../../base/routes/handler.ts";
import { modelKey } from "../../services/models/providers/asking/facts.ts";
import { offerModels } from "../../services/models/providers/asking/refusals.ts";
import type { Providers } from "../../services/models/providers/providers.ts";
import type { Workflow } from "../../work/board/workflow.ts";
import type { Feature } from "../../work/feature.ts";
import { type EvidenceSources, watchEvidence } from "./evidence.ts";
import { writeJob } from "./job.ts";
import { createReporting } from "./report.ts";
import { removeTrialTasks, startTrialTask } from "./task.ts";

interface Dependencies extends EvidenceSources {
  workflow: Pick<Workflow, "create" | "show" | "remove">;
  providers: Pick<Providers, "resolve" | "list">;
  drain: Pick<Drain, "begun">;
  log: Log;
}

const LOOK_MS = 500;

/** Tests of a model with an agent. */
export function providerTrials(dependencies: Dependencies): Feature {
  const { db, workflow, providers, drain, log } = dependencies;

  /** llama.cpp answers to any name, so a test can pass for a model that is not there. */
  async function warnIfUnlisted(provider: string, model: string): Promise<string[]> {
    const { models = [] } = (await providers.list()).find(({ name }) => name === provider) ?? {};
    if (models.map(modelKey).includes(modelKey(model))) return [];
    return [`"${provider}" does not list ${model}, and some servers answer to any name. ${offerModels(models)}`];
  }

  /** Throws if the test cannot begin, and otherwise returns how to follow it to its end. */
  async function begin(provider: string, { timeoutSeconds, ...choice }: NewProviderTrial) {
    if (choice.agent === CUSTOM_AGENT) {
      throw new UserError(
        "custom_agent",
        "A custom agent's command belongs to a project, so try it with a task there.",
      );
    }
    const startedAt = Date.now();
    const { model, scripted } = await providers.resolve({ provider, model: choice.model ?? null });
    const { prompt, line } = writeJob(scripted);
    const task = await startTrialTask(db, workflow, { ...choice, provider, model }, prompt);
    const subject = { provider, model, scripted, agent: task.agent ?? "" };
    const reportOn = createReporting({ subject, line, timeoutSeconds, startedAt });
    const look = watchEvidence(dependencies, task.id);

    return async (tell: (report: ProviderTrial) => void, gone: AbortSignal): Promise<ProviderTrial> => {
      try {
        for (;;) {
          const report = reportOn(await look(), Date.now(), drain.begun);
          if (report.state !== "running") {
            return { ...report, warnings: [...(await warnIfUnlisted(provider, model)), ...report.warnings] };
          }
          tell(report);
          await delay(LOOK_MS, undefined, { signal: gone });
        }
      } finally {
        await workflow.remove(task.id);
      }
    };
  }

  const run = handle(providerTrialApi.run, async ({ params, body, signal, reply }) => {
    const follow = await begin(params.provider, body);
    const lines = new PassThrough();
    const lineOf = (report: ProviderTrial) => `${JSON.stringify(report)}\n`;
    // Each report replaces the last, so a slow reader can miss some.
    follow((report) => lines.writableNeedDrain || lines.write(lineOf(report)), signal).then(
      (last) => lines.end(lineOf(last)),
      (err: unknown) => {
        if (!(err instanceof Error && err.name === "AbortError")) log.error({ err }, "A provider's test broke off");
        lines.end();
      },
    );
    reply.header("x-accel-buffering", "no");
    return lines;
  });

  // Before the reconciler starts, so that no abandoned test goes on spending.
  return { routes: [run], start: () => removeTrialTasks(db, workflow) };
}
