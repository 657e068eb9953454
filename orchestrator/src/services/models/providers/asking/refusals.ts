import { someOf } from "@deskhand/protocol";
import { UserError } from "../../../../base/errors.ts";
import type { Answer, Caller } from "./caller.ts";
import { isKeyRefusal, maskKey, quoteComplaint } from "./complaint.ts";

export interface Refusal {
  model: string;
  answer: Answer;
}

const SHOWN_MODELS = 5;

const needsWorkspace = ({ body }: Answer) => body.includes("anthropic-workspace-id");

/** No other model would fare better. */
export function refusesAll(answer: Answer): boolean {
  return (
    isKeyRefusal(answer.status, answer.body) || needsWorkspace(answer) || answer.body.includes("insufficient_quota")
  );
}

export function explainKey({ shown, hasKey, secrets }: Caller, answer: Answer): UserError {
  const quote = quoteComplaint(answer.body, secrets);
  const refused = (text: string) => new UserError("provider_key_refused", text);
  if (needsWorkspace(answer)) {
    return refused(
      `${shown} needs to know the key's workspace. Add the header "anthropic-workspace-id: ID" (--header-file), or use a key of one workspace.${quote}`,
    );
  }
  if (answer.status === 429) return refused(`${shown} says that the key has no credit. Add some there.${quote}`);
  if (secrets.length === 0) return refused(`${shown} needs a key. Enter one.`);
  if (!hasKey) return refused(`${shown} refused the headers (${answer.status}). Check them, or enter a key.${quote}`);
  return refused(`${shown} refused the key (${answer.status}). Check that it is whole and still valid.${quote}`);
}

export function refusesKey(answer: Answer): boolean {
  return refusesAll(answer) || (answer.status === 403 && answer.json !== undefined);
}

/** Why none of these answers was a list of models. */
export function explainListing(caller: Caller, answers: Answer[]): UserError {
  const { shown, secrets } = caller;
  const refusal = answers.find(refusesKey);
  if (refusal) return explainKey(caller, refusal);
  const failure = answers.find(({ status, json }) => status === 429 || status >= 500 || (status === 400 && json));
  if (failure) {
    const text = `${shown} answered ${failure.status}, so the key could not be checked.`;
    return new UserError(
      "provider_failed",
      text + (quoteComplaint(failure.body, secrets) || " Try again in a moment."),
    );
  }
  const location = answers.find(({ status }) => status >= 300 && status < 400)?.location;
  if (location) {
    const target = maskKey(location, secrets).slice(0, 200);
    return new UserError("provider_redirects", `${shown} redirects to ${target}. Give the API's own address.`);
  }
  return new UserError(
    "provider_not_an_api",
    `${shown} answers, but not with a list of models. Check that it is the API's address; if the service keeps no list, name the model.`,
  );
}

/** How a model was refused, as the end of a sentence. */
export function describeRefusal({ secrets }: Caller, { status, body }: Answer): string {
  const how = status === 200 ? "gave something that is no model's reply" : `answered ${status}`;
  return `${how}.${quoteComplaint(body, secrets)}`;
}

export function offerModels(models: string[]): string {
  return `It has ${someOf(models, SHOWN_MODELS)}.`;
}

/** `offered` is what to choose from when the model is not among what the service lists. */
export function explainRefusals(
  caller: Caller,
  [first, ...rest]: [Refusal, ...Refusal[]],
  offered: string[],
): UserError {
  const { model, answer } = first;
  const { status, body } = answer;
  const quote = quoteComplaint(body, caller.secrets);
  if (offered.length > 0 && (status === 400 || status === 404)) {
    const text = `${caller.shown} has no model ${JSON.stringify(model)}. ${offerModels(offered)}`;
    return new UserError("provider_model_refused", text + quote);
  }
  const remedy = () => {
    if (status === 429 || status >= 500) return "Try again in a moment, or name another model.";
    if (status === 402 || /credit|billing/i.test(body.toString())) return "Check the account's credit.";
    if (status === 403) return "Check that the key may use it, or name another model.";
    if (/support.* tool|tool.* support/i.test(quote)) return "An agent needs a model that takes tools.";
    return "Check the address and the model's name.";
  };
  const what = status === 200 ? "gave no reply from" : "refused";
  const others = rest.length > 0 ? `, and likewise ${rest.map((each) => each.model).join(", ")}` : "";
  const text = `${caller.shown} ${what} the model ${JSON.stringify(model)} (${status})${others}. ${remedy()}`;
  return new UserError("provider_model_refused", text + quote);
}
