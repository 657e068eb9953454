import { join } from "node:path";
import { at, textAt } from "@deskhand/protocol/toolchains";
import { parse, stringify } from "yaml";
import { readIfThere } from "../../../host/programs/apt.ts";
import { parsedOrNothing, type ToolRegistry, type ToolSettings, withoutCredentials } from "./tool-registry.ts";

const CHANNEL = "conda-forge";

/** A conda address may also carry a token, as `/t/TOKEN/`. */
function clean(url: unknown): string | undefined {
  return withoutCredentials(url)
    ?.replace(/\/t\/[^/]+/, "")
    .replace(/\/$/, "");
}

const under = (base: unknown): string | undefined => clean(base)?.concat(`/${CHANNEL}`);

function mirrorIn(settings: unknown): string | undefined {
  const listed = [at(settings, "channels")].flat().map(clean);
  return (
    clean(textAt(settings, "mirrored_channels", CHANNEL, "0")) ??
    under(textAt(settings, "custom_channels", CHANNEL)) ??
    listed.find((url) => url?.endsWith(`/${CHANNEL}`)) ??
    under(textAt(settings, "channel_alias"))
  );
}

export const conda: ToolRegistry = {
  name: CHANNEL,
  serves: ["node", "python", "uv", "poetry", "go", "rust", "java", "maven", "gradle"],
  packages: [],

  async settings(env, etc): Promise<ToolSettings> {
    const { HOME: home = "/", XDG_CONFIG_HOME: config = join(home, ".config") } = env;
    const user = [".mambarc", ".condarc", ".conda/.condarc"].map((name) => join(home, name));
    const others = [join(config, "conda/.condarc"), join(etc, "conda/.condarc"), join(etc, "conda/condarc")];
    const texts = await Promise.all(
      [env.MAMBARC, env.CONDARC, ...user, ...others].map((file) => readIfThere(file ?? "")),
    );
    const inFiles = texts.map((text) => mirrorIn(parsedOrNothing((yaml) => parse(yaml, { logLevel: "error" }), text)));
    const mirror = [under(env.MAMBA_CHANNEL_ALIAS ?? env.CONDA_CHANNEL_ALIAS), ...inFiles].find(Boolean);
    return {
      urls: [mirror],
      usesDefault: !mirror,
      homeFiles: mirror ? { ".mambarc": stringify({ mirrored_channels: { [CHANNEL]: [mirror] } }) } : {},
    };
  },

  async askDefaults({ run }) {
    const said = await run(["micromamba", "info", "--no-rc", "--no-env"]);
    return /https:\S+\/conda-forge/.exec(said)?.slice(0, 1) ?? [];
  },
};
