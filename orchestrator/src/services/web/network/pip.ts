import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { readToolSettings } from "../../../host/programs/files.ts";

export interface Pip {
  /** Undefined when pip is left to its own default. */
  index: string | undefined;
  extraIndexes: string[];
  /** Where pip goes when no index is chosen: its index, and the host of that index's files. */
  defaults: string[];
  trustedHosts: string | undefined;
  cert: string | undefined;
}

export const PRINT_DEFAULTS =
  "from pip._internal.models.index import PyPI as i; print(i.simple_url, 'https://' + i.file_storage_domain)";

/**
 * The values of a `pip.conf`, as `section.key`. A value may go on over indented lines, which INI libraries do not
 * know. pip itself cannot be asked, since a server may have this file and no pip: Deskhand's own image has none.
 */
export function parsePipConfig(text: string): Map<string, string> {
  const values = new Map<string, string>();
  let section = "";
  let open: { key: string; indent: number } | undefined;
  for (const raw of text.split("\n")) {
    const line = raw.trim();
    if (line === "" || line.startsWith("#") || line.startsWith(";")) continue;
    const indent = raw.length - raw.trimStart().length;
    const separator = line.search(/[=:]/);
    if (open && indent > open.indent) values.set(open.key, `${values.get(open.key)} ${line}`.trim());
    else if (line.startsWith("[")) [section, open] = [line.slice(1, line.indexOf("]")), undefined];
    else if (separator > 0) {
      open = { key: `${section}.${line.slice(0, separator).trim().toLowerCase().replaceAll("_", "-")}`, indent };
      values.set(open.key, line.slice(separator + 1).trim());
    }
  }
  return values;
}

/** The machine's pip settings, in pip's order of precedence. `etc` is its `/etc`. */
export async function readPip(env: NodeJS.ProcessEnv, etc: string): Promise<Pip> {
  const { HOME: home = "/", XDG_CONFIG_HOME: config = join(home, ".config"), PIP_CONFIG_FILE: chosen } = env;
  const system = [join(etc, "xdg/pip/pip.conf"), join(etc, "pip.conf")];
  const user = [join(home, ".pip"), join(config, "pip"), join(home, "Library/Application Support/pip")];
  const files = [...system, ...(chosen ? [chosen] : user.map((folder) => join(folder, "pip.conf")))];
  const values = new Map((await Promise.all(files.map(readToolSettings))).flatMap((text) => [...parsePipConfig(text)]));
  const setting = (name: string) =>
    env[`PIP_${name.toUpperCase().replaceAll("-", "_")}`] ||
    values.get(`install.${name}`) ||
    values.get(`global.${name}`);
  const index = setting("index-url");
  return {
    index,
    extraIndexes: setting("extra-index-url")?.match(/\S+/g) ?? [],
    defaults: index ? [] : await askDefaults(env),
    trustedHosts: setting("trusted-host"),
    cert: setting("cert"),
  };
}

/** No command of pip's prints where its files come from. A machine with no pip has no default to offer. */
function askDefaults(env: NodeJS.ProcessEnv): Promise<string[]> {
  return promisify(execFile)("python3", ["-c", PRINT_DEFAULTS], { env, cwd: "/", timeout: 60_000 }).then(
    ({ stdout }) => stdout.match(/\S+/g) ?? [],
    () => [],
  );
}
