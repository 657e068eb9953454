import type { ConnectedProvider } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import { type Answer, type Caller, Unreachable } from "./asking/caller.ts";
import { lacks } from "./asking/listing.ts";
import {
  describeRefusal,
  explainKey,
  explainListing,
  explainRefusals,
  offerModels,
  type Refusal,
  refusesAll,
  refusesKey,
} from "./asking/refusals.ts";
import { candidatesOf } from "./ranking.ts";
import { LOADING_MS } from "./services/service.ts";
import type { Survey } from "./survey.ts";
import { type Reply, toolRequests } from "./tool-request.ts";

export interface Wish {
  /** A model that a person chose. It is never swapped. */
  named: string | undefined;
  /** The default until now, which is tried first. */
  before?: string;
  /** False makes no request to a model. */
  check: boolean;
}

export interface Verdict extends Pick<ConnectedProvider, "passedOver" | "checked"> {
  baseUrl: string;
  model: string;
  warning: string | null;
}

/** A reasoning model thinks out of the same allowance, before it calls anything. */
const ROOM_TO_THINK = 2048;
const NO_SUCH_MODEL = "deskhand-no-such-model";

/** Chooses the model, and proves it with a real request. It throws what a person should be told. */
export async function checkModel(caller: Caller, survey: Survey, { named, before, check }: Wish): Promise<Verdict> {
  const { listing, models, failures } = survey;
  const kept = before !== undefined && !lacks(listing, before) ? [before] : [];
  const candidates = named ? [named] : [...new Set([...kept, ...candidatesOf(models)])];
  const [best] = candidates;
  if (!best) throw explainNoModel(caller, survey);

  if (!check) {
    const refusal = failures.find(refusesKey);
    if (refusal) throw explainKey(caller, refusal);
    const warning = lacks(listing, best) ? `${caller.shown} does not list ${best}. ${offerModels(models)}` : null;
    return { baseUrl: survey.bases[0], model: best, checked: false, warning, passedOver: [] };
  }

  const refusals: Refusal[] = [];
  for (const model of candidates) {
    const { output = Infinity, context = Infinity } = listing?.find(({ id }) => id === model)?.facts ?? {};
    const tokens = Math.min(ROOM_TO_THINK, output, Math.ceil(context / 2));
    const answers: Answer[] = [];
    for (const baseUrl of survey.bases) {
      const { answer, reply } = await askForTool(caller, baseUrl, model, tokens);
      if (refusesAll(answer)) throw explainKey(caller, answer);
      answers.push(answer);
      if (!reply) continue;
      // llama.cpp, for one, answers to any name. Its answer then proves nothing of a name that it does not list.
      if (lacks(listing, model) && (await askForTool(caller, baseUrl, NO_SUCH_MODEL, 16)).reply) {
        const text = `${caller.shown} has no model ${JSON.stringify(model)}, though it answers to any name. ${offerModels(models)}`;
        throw new UserError("provider_model_refused", text);
      }
      const passedOver = refusals.map((each) => ({
        model: each.model,
        why: `The service ${describeRefusal(caller, each.answer)}`,
      }));
      return { baseUrl, model, checked: true, warning: warnOf(model, reply), passedOver };
    }
    // Of several bases, the one that is the API speaks JSON, and does not say 404.
    const spoken = answers.filter(({ json }) => json !== undefined);
    const answer = spoken.find(({ status }) => status !== 404) ?? spoken[0] ?? (listing && answers[0]);
    if (!answer) continue;
    refusals.push({ model, answer });
    // A busy moment is no reason to move every project to another model.
    if (model === before && (answer.status === 429 || answer.status >= 500)) break;
  }
  const [first, ...rest] = refusals;
  if (first) throw explainRefusals(caller, [first, ...rest], lacks(listing, first.model) ? models : []);
  const error = explainListing(caller, failures);
  if (error.code !== "provider_not_an_api") throw error;
  throw new UserError(error.code, `${caller.shown} answers, but not as a model's API. Check the address.`);
}

function explainNoModel(caller: Caller, { azure, listing, failures }: Survey): UserError {
  if (azure && !failures.some(refusesKey)) {
    return new UserError("provider_needs_model", "Azure knows a model by its deployment. Give that name as the model.");
  }
  if (!listing) return explainListing(caller, failures);
  return new UserError(
    "provider_has_no_models",
    `${caller.shown} has no chat model. Add one there, then connect again.`,
  );
}

async function askForTool(
  caller: Caller,
  baseUrl: string,
  model: string,
  tokens: number,
): Promise<{ answer: Answer; reply: Reply | undefined }> {
  const { format, inferencePath } = caller.kind;
  const request = toolRequests[format];
  const ask = (json: object) =>
    caller.ask(baseUrl + inferencePath(model), { json, timeoutMs: LOADING_MS }).catch((error: unknown) => {
      if (!(error instanceof Unreachable && error.timedOut)) throw error;
      const text = `${model} at ${caller.shown} did not answer within ${LOADING_MS / 60_000} minutes. Try again once it has loaded, or connect without the check (--no-check).`;
      throw new UserError("provider_too_slow", text);
    });
  const body = request.body(model, tokens);
  let answer = await ask(body);
  // OpenAI's reasoning models refuse the older name, which is the only one that many other services know.
  if (format === "openai-chat" && answer.status === 400 && answer.body.includes("max_completion_tokens")) {
    answer = await ask({ ...body, max_tokens: undefined, max_completion_tokens: tokens });
  }
  return { answer, reply: answer.status === 200 ? request.reply.safeParse(answer.json).data : undefined };
}

function warnOf(model: string, { calledTool, cut }: Reply): string | null {
  if (calledTool) return null;
  const how = cut ? "reached its limit of length" : "answered";
  return `${model} ${how} without calling the tool that it was asked to call. An agent works only through tools, so its tasks may get nothing done.`;
}
