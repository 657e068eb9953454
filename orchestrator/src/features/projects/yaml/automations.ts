import {
  AutomationName,
  AutomationSettings,
  agents,
  defaultAutomationSettings,
  MAX_AUTOMATIONS,
} from "@deskhand/protocol";
import type * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import { settingsOf } from "../../automations/editing.ts";
import { checkCron, checkZone } from "../../automations/schedule.ts";
import type { AutomationRow } from "../../automations/tables.ts";
import type { Field } from "./field.ts";
import type { ManifestAutomation } from "./manifest.ts";

type Reader = (field: Field) => unknown;

const word: Reader = (field) => field.word();
const boolean: Reader = (field) => field.boolean();
const number: Reader = (field) => field.number();

const checked = (check: (text: string) => void): Reader =>
  function read(field) {
    const text = field.word();
    try {
      if (text) check(text);
      return text;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return field.error(error.message);
    }
  };

const agent: Reader = (field) =>
  agents.find(({ name, runtime }) => [name, runtime].includes(field.word() ?? ""))?.name ??
  field.error(`Give one of ${agents.map(({ name }) => name).join(", ")}.`);

/** Each setting's key in the file, and how it is read. */
const KEYS: Record<keyof AutomationSettings, [string, Reader]> = {
  prompt: ["prompt", (field) => field.text()],
  cron: ["cron", checked(checkCron)],
  timezone: ["timezone", checked(checkZone)],
  hook: ["hook", boolean],
  label: ["label", word],
  mention: ["mention", word],
  skipPlan: ["skip_plan", boolean],
  base: ["base", word],
  agent: ["agent", agent],
  provider: ["provider", word],
  model: ["model", word],
  pullRequest: ["pull_request", boolean],
  budgetTokens: ["budget_tokens", number],
  budgetCost: ["budget_cost", number],
  runsPerDay: ["runs_per_day", number],
};
const SETTINGS = AutomationSettings.keyof().options;

/** The file says all of an automation, since whoever applies it answers for all of it. A key left out is the default. */
function readOne(item: Field): ManifestAutomation | undefined {
  const given = item.keys("name", ...SETTINGS.map((setting) => KEYS[setting][0]));
  if (!given.name || given.name.blank) return item.error('An automation needs a "name".');
  if (!given.prompt || given.prompt.blank) return item.error('An automation needs a "prompt".');
  const values = SETTINGS.flatMap((setting) => {
    const [key, read] = KEYS[setting];
    const field = given[key];
    const schema: z.ZodType = AutomationSettings.shape[setting];
    if (field?.blank) return schema.safeParse(null).success ? [[setting, null]] : [];
    return field ? [[setting, field.check(schema, read(field))]] : [];
  });
  const name = given.name.check(AutomationName, given.name.word());
  if (name === undefined) return undefined;
  return { name, place: item.place, settings: { ...defaultAutomationSettings, ...Object.fromEntries(values) } };
}

/** `undefined` when the file says nothing of automations. */
export function readAutomations(list: Field | undefined): ManifestAutomation[] | undefined {
  if (!list) return undefined;
  const items = list.items();
  if (items.length > MAX_AUTOMATIONS) return list.error(`A project has at most ${MAX_AUTOMATIONS} automations.`);
  const found: ManifestAutomation[] = [];
  for (const item of items) {
    const read = readOne(item);
    if (found.some(({ name }) => name === read?.name)) item.error("Another automation has this name.");
    else if (read) found.push(read);
  }
  return found;
}

/** Only what differs from the defaults. */
export function writeAutomation(row: AutomationRow): Record<string, unknown> {
  const settings = settingsOf(row);
  const defaults: Partial<AutomationSettings> = defaultAutomationSettings;
  const own = SETTINGS.filter((setting) => settings[setting] !== defaults[setting]);
  return { name: row.name, ...Object.fromEntries(own.map((setting) => [KEYS[setting][0], settings[setting]])) };
}
