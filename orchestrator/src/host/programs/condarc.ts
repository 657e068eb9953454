import { join } from "node:path";
import { at, textAt } from "@deskhand/protocol/toolchains";
import { parse } from "yaml";
import { readToolSettings } from "./files.ts";

export const CONDA_CHANNEL = "conda-forge";

/** How this machine's conda reaches conda-forge. The addresses may hold credentials. */
export interface CondaSettings {
  mirror?: string;
  proxy: { http?: string; https?: string };
  /** The value of `ssl_verify`, which may be the path of a file of certificates. */
  verify?: string;
}

/** Reads files and variables only, so it works on a machine that has no conda. `etc` is its `/etc`. */
export async function readCondaSettings(env: NodeJS.ProcessEnv, etc: string): Promise<CondaSettings> {
  const { HOME: home = "/", XDG_CONFIG_HOME: config = join(home, ".config") } = env;
  const user = [".mambarc", ".condarc", ".conda/.condarc"].map((name) => join(home, name));
  const others = [join(config, "conda/.condarc"), join(etc, "conda/.condarc"), join(etc, "conda/condarc")];
  const files = await Promise.all([env.MAMBARC, env.CONDARC, ...user, ...others].map(readRc));
  const first = (...keys: string[]) => files.map((file) => textAt(file, ...keys)).find(Boolean);
  return {
    mirror: [under(env.MAMBA_CHANNEL_ALIAS ?? env.CONDA_CHANNEL_ALIAS), ...files.map(mirrorIn)].find(Boolean),
    proxy: { http: first("proxy_servers", "http"), https: first("proxy_servers", "https") },
    verify: env.MAMBA_SSL_VERIFY ?? env.CONDA_SSL_VERIFY ?? first("ssl_verify"),
  };
}

/** A file that conda cannot parse has no settings. */
const readRc = (file = ""): Promise<unknown> =>
  readToolSettings(file)
    .then((text) => parse(text.replace(/^\uFEFF/, ""), { logLevel: "error" }))
    .catch(() => undefined);

function mirrorIn(settings: unknown): string | undefined {
  const listed = [at(settings, "channels")].flat().map(addressOf);
  return (
    addressOf(textAt(settings, "mirrored_channels", CONDA_CHANNEL, "0")) ??
    under(textAt(settings, "custom_channels", CONDA_CHANNEL)) ??
    listed.find((url) => url?.endsWith(`/${CONDA_CHANNEL}`)) ??
    under(textAt(settings, "channel_alias"))
  );
}

function addressOf(text: unknown): string | undefined {
  return typeof text === "string" && /^https?:\/\//.test(text) ? text.replace(/\/?([?#].*)?$/, "") : undefined;
}

const under = (base: unknown): string | undefined => addressOf(base)?.concat(`/${CONDA_CHANNEL}`);
