import type { CreateElicitationRequest, CreateElicitationResponse } from "@agentclientprotocol/sdk";
import * as z from "zod";
import type { Questions } from "./questions.ts";

const Titled = z.array(z.object({ const: z.string(), title: z.string().nullish() }));
const Choices = z.object({ enum: z.array(z.string()).nullish(), oneOf: Titled.nullish(), anyOf: Titled.nullish() });
const Field = Choices.extend({
  type: z.string(),
  title: z.string().nullish(),
  description: z.string().nullish(),
  items: Choices.nullish(),
});
type Field = z.infer<typeof Field>;
const Form = z.object({
  mode: z.literal("form"),
  requestedSchema: z.object({ properties: z.record(z.string(), Field).default({}) }),
});

type Value = string | number | boolean | string[];

/** Puts an agent's form to a person, one question for each field. */
export async function elicit(
  request: CreateElicitationRequest,
  questions: Pick<Questions, "ask">,
  signal: AbortSignal,
): Promise<CreateElicitationResponse> {
  const form = Form.safeParse(request).data;
  if (!form) return { action: "decline" };
  const fields = Object.entries(form.requestedSchema.properties);
  if (fields.length === 0) {
    const answer = await questions.ask(request.message, ["Yes", "No"], signal);
    if (answer === undefined) return { action: "cancel" };
    return isYes(answer) ? { action: "accept", content: {} } : { action: "decline" };
  }

  const content: Record<string, Value> = {};
  for (const [name, field] of fields) {
    const text = [...new Set([request.message, field.description ?? field.title ?? name])].join("\n\n");
    const labels = field.type === "boolean" ? ["Yes", "No"] : [...choicesOf(field).keys()];
    let value: Value | undefined;
    for (let hint = ""; value === undefined; hint = "\n\nAnswer with a number.") {
      const answer = await questions.ask(text + hint, labels, signal);
      if (answer === undefined) return { action: "cancel" };
      value = readAnswer(field, answer.trim());
    }
    content[name] = value;
  }
  return { action: "accept", content };
}

/** From what a person sees to what the agent expects. */
function choicesOf(field: Field): Map<string, string> {
  const { enum: names, oneOf, anyOf } = field.items ?? field;
  const titled = (oneOf ?? anyOf)?.map((choice) => [choice.title ?? choice.const, choice.const] as const);
  return new Map(titled ?? names?.map((name) => [name, name] as const));
}

function readAnswer(field: Field, answer: string): Value | undefined {
  const choices = choicesOf(field);
  const choose = (label: string): string => choices.get(label) ?? label;
  if (field.type === "boolean") return isYes(answer);
  if (field.type === "array") return (choices.has(answer) ? [answer] : answer.split(/\s*,\s*/)).map(choose);
  if (field.type !== "number" && field.type !== "integer") return choose(answer);
  const isValid = field.type === "integer" ? Number.isInteger : Number.isFinite;
  return answer !== "" && isValid(Number(answer)) ? Number(answer) : undefined;
}

function isYes(answer: string): boolean {
  return /^\s*(y|yes|true|ok|okay|sure)\b/i.test(answer);
}
