import {
  type ConnectedProvider,
  describeLimit,
  describeRates,
  EFFORTS,
  formatCount,
  LIMIT_NAMES,
  type LimitOverrides,
  limitLabels,
  type ModelDetails,
  type Provider,
  ProviderKind,
  providerApi,
  sourceLabels,
} from "@deskhand/protocol";
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { readSecret } from "../../client/credential.ts";
import { confirm, readText } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { table } from "../console/output.ts";
import { addProviderTest } from "./provider-test.ts";

interface AddOptions {
  name?: string;
  baseUrl?: string;
  keyFile?: string;
  headerFile?: string;
  model?: string;
  check: boolean;
}

const AUTO = "auto";

type SetOptions = { [K in keyof LimitOverrides]: LimitOverrides[K] | typeof AUTO } & {
  model: string;
  reset?: boolean;
  default?: boolean;
  check: boolean;
};

function tokens(text: string): number | typeof AUTO {
  if (text === AUTO) return text;
  if (!/^\d+$|^\d{1,3}([,_]\d{3})+$/.test(text)) {
    throw new InvalidArgumentError('Give a whole number of tokens, such as 32768, or "auto".');
  }
  return Number(text.replace(/[,_]/g, ""));
}

function yesOrNo(text: string): boolean | typeof AUTO {
  if (text === AUTO) return text;
  if (text !== "yes" && text !== "no") throw new InvalidArgumentError('Give "yes", "no" or "auto".');
  return text === "yes";
}

export function addProvider(program: Command, context: Context): void {
  const { output, server, show } = context;
  const provider = program.command("provider").description("Connect model providers");

  function tell<T extends { warnings: string[] }>(result: T, describe: (result: T) => string): void {
    output.result(result, describe);
    for (const warning of result.warnings) output.warn(warning);
  }

  provider
    .command("add")
    .description(providerApi.connect.summary)
    .addArgument(new Argument("<kind>").choices(ProviderKind.options))
    .option("--key-file <file>", "the API key; - reads standard input")
    .option("--base-url <url>", "the provider's address, such as http://localhost:11434/v1")
    .option("--header-file <file>", 'extra headers, as lines of "Name: value"; - reads standard input')
    .option("--name <name>", "what projects call it; by default, the kind")
    .option("--model <name>", "its default model")
    .option("--no-check", "make no request to the model")
    .action(async (kind: ProviderKind, { name, baseUrl, keyFile, headerFile, model, check }: AddOptions) => {
      if (keyFile === "-" && headerFile === "-") {
        throw new UserError("usage", "Only one of --key-file and --header-file can read standard input.");
      }
      const key = keyFile && (await readSecret(keyFile));
      const headers = headerFile === undefined ? undefined : await readText(headerFile);
      const body = { kind, name, baseUrl, defaultModel: model, key, headers, check };
      tell(await server().call(providerApi.connect, { body }), describeConnected);
    });

  provider
    .command("list")
    .description(providerApi.list.summary)
    .action(async () => {
      const providers = await server().call(providerApi.list, {});
      const warnings = providers.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`));
      output.result(providers, describeProviders);
      for (const warning of warnings) output.warn(warning);
    });

  provider
    .command("show <name>")
    .description(providerApi.showModel.summary)
    .option("--model <name>", "by default, the provider's default")
    .action(async (name: string, query: { model?: string }) =>
      tell(await server().call(providerApi.showModel, { provider: name, query }), describeModel),
    );

  provider
    .command("set <name>")
    .description('Override a model\'s limits, or make it the default. "auto" takes an override away')
    .requiredOption("--model <name>", "the model; with no other option, it becomes the default")
    .option("--context <tokens>", "its window", tokens)
    .option("--output <tokens>", "the most in one reply, thinking included", tokens)
    .option("--images <yes|no>", "whether it takes images", yesOrNo)
    .option("--reasoning <yes|no>", "whether it thinks before it answers", yesOrNo)
    .addOption(new Option("--effort <effort>", "how hard it is asked to think").choices([...EFFORTS, AUTO]))
    .option("--reset", "take away the overrides that this command does not give")
    .option("--default", "make it the provider's default model")
    .option("--no-check", "make no request to try a new default, or a name that the provider does not list")
    .action(async (name: string, options: SetOptions) => {
      const given = LIMIT_NAMES.filter((limit) => options.reset || options[limit] !== undefined);
      const overrides: LimitOverrides = Object.fromEntries(
        given.map((limit) => [limit, options[limit] === AUTO ? null : (options[limit] ?? null)]),
      );
      const { model, check } = options;
      const body = { ...overrides, model, check, makeDefault: options.default ?? given.length === 0 };
      tell(await server().call(providerApi.setModel, { provider: name, body }), describeModel);
    });

  addProviderTest(provider, context);

  provider
    .command("remove <name>")
    .description(providerApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (name: string, options: { yes?: boolean }) => {
      await confirm(`forget the provider "${name}" and its key`, options);
      await show(providerApi.remove, { provider: name }, () => `Removed "${name}".`);
    });
}

function describeConnected({ name, defaultModel, checked, limits, passedOver }: ConnectedProvider): string {
  const window = limits.context === null ? "" : `, with a window of ${formatCount(limits.context)} tokens`;
  return [
    ...passedOver.map(({ model, why }) => `Passed over ${model}. ${why}`),
    `${checked ? `Connected "${name}"` : `Stored "${name}" without a check`}. Its default model is ${defaultModel}${window}.`,
  ].join("\n");
}

function describeProviders(providers: Provider[]): string {
  const rows = providers.map(({ name, kind, defaultModel, baseUrl }) => [name, kind, defaultModel, baseUrl ?? ""]);
  return table([["NAME", "KIND", "DEFAULT MODEL", "ADDRESS"], ...rows]);
}

function describeModel({ provider, model, isDefault, limits, sources, price }: ModelDetails): string {
  const from = (source: keyof typeof sourceLabels | null) => (source ? ` (${sourceLabels[source]})` : "");
  return table([
    ["Model", `${model}, ${isDefault ? "the default of" : "from"} "${provider}"`],
    ...LIMIT_NAMES.map((name) => [limitLabels[name], describeLimit(limits, name) + from(sources[name])]),
    ["Price", price ? `${describeRates(price)}, for a million tokens${from(price.source)}` : "not known"],
  ]);
}
