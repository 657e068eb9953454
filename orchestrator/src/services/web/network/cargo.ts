import { join } from "node:path";
import { at, textAt } from "@deskhand/protocol/toolchains";
import { parse, stringify } from "smol-toml";
import { readToolSettings } from "../../../host/programs/files.ts";
import { parsedOrNothing, type ToolRegistry, type ToolSettings, withoutCredentials } from "./tool-registry.ts";

const SPARSE = "sparse+";
const MAX_REPLACEMENTS = 10;
const PROBE = {
  "Cargo.toml": '[package]\nname = "probe"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\nany = "1"\n',
  "lib.rs": "",
};

function cleanIndex(index: string | undefined): string | undefined {
  const url = withoutCredentials(index?.replace(SPARSE, ""));
  return url ? (index?.startsWith(SPARSE) ? SPARSE : "") + url : undefined;
}

function mirrorIn(config: unknown, registries: Map<string, string>): string | undefined {
  let name = "crates-io";
  for (let hop = 0; hop < MAX_REPLACEMENTS; hop++) name = textAt(config, "source", name, "replace-with") ?? name;
  return cleanIndex(textAt(config, "source", name, "registry")) ?? registries.get(name);
}

export const cargo: ToolRegistry = {
  name: "Cargo",
  serves: ["rust"],
  packages: ["rust"],

  async settings(env): Promise<ToolSettings> {
    const folder = env.CARGO_HOME || join(env.HOME ?? "/", ".cargo");
    const text =
      (await readToolSettings(join(folder, "config"))) || (await readToolSettings(join(folder, "config.toml")));
    const config = parsedOrNothing(parse, text);
    const registries = new Map<string, string>();
    const add = (name: string | undefined, index: string | undefined) => name && index && registries.set(name, index);
    for (const name of Object.keys(at(config, "registries") ?? {})) {
      add(name, cleanIndex(textAt(config, "registries", name, "index")));
    }
    for (const [variable, index] of Object.entries(env)) {
      add(/^CARGO_REGISTRIES_(\w+)_INDEX$/.exec(variable)?.[1]?.toLowerCase().replaceAll("_", "-"), cleanIndex(index));
    }
    const mirror = mirrorIn(config, registries);
    const indexes = [...(mirror ? [mirror] : []), ...registries.values()];
    const own = {
      ...(mirror && { source: { "crates-io": { "replace-with": "deskhand" }, deskhand: { registry: mirror } } }),
      registries: Object.fromEntries([...registries].map(([name, index]) => [name, { index }])),
    };
    return {
      urls: indexes.map((index) => index.replace(SPARSE, "")),
      usesDefault: !mirror,
      homeFiles: indexes.length > 0 ? { ".cargo/config.toml": stringify(own) } : {},
    };
  },

  /** No command of Cargo's prints its index, but its log does when a proxy of no known kind stops it. */
  async askDefaults({ run }) {
    const stopped = ["--config", 'http.proxy="none://none"', "--config", "net.retry=0"];
    const variables = ["CARGO_HOME=home", "CARGO_LOG=debug", "RUSTUP_AUTO_INSTALL=0"];
    const said = await run(["env", ...variables, "cargo", "fetch", ...stopped], PROBE);
    return /https:\S+\/(?=config\.json)/.exec(said)?.slice(0, 1) ?? [];
  },

  async askOnward(index, { get }) {
    const described = await get(new URL("config.json", index.replace(/\/?$/, "/")));
    return [textAt(parsedOrNothing(JSON.parse, described), "dl") ?? []].flat();
  },
};
