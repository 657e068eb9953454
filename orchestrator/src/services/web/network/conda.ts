import { stringify } from "yaml";
import { CONDA_CHANNEL, readCondaSettings } from "../../../host/programs/condarc.ts";
import { type ToolRegistry, type ToolSettings, withoutCredentials } from "./tool-registry.ts";

export const conda: ToolRegistry = {
  name: CONDA_CHANNEL,
  serves: ["node", "python", "uv", "poetry", "go", "rust", "java", "maven", "gradle"],
  packages: [],

  async settings(env, etc): Promise<ToolSettings> {
    // A conda address may also carry a token, as `/t/TOKEN/`.
    const mirror = withoutCredentials((await readCondaSettings(env, etc)).mirror)?.replace(/\/t\/[^/]+/, "");
    return {
      urls: [mirror],
      usesDefault: !mirror,
      homeFiles: mirror ? { ".mambarc": stringify({ mirrored_channels: { [CONDA_CHANNEL]: [mirror] } }) } : {},
    };
  },

  async askDefaults({ run }) {
    const said = await run(["micromamba", "info", "--no-rc", "--no-env"]);
    return /https:\S+\/conda-forge/.exec(said)?.slice(0, 1) ?? [];
  },
};
