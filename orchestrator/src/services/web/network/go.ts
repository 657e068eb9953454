import { join } from "node:path";
import { readToolSettings } from "../../../host/programs/files.ts";
import { type ToolRegistry, withoutCredentials } from "./tool-registry.ts";

/** Lists of module paths, which say what bypasses the proxy and the checksum database. */
const PATTERNS = ["GOPRIVATE", "GONOPROXY", "GONOSUMDB"];

/** `GOSUMDB` is a name, perhaps with `+key`, and perhaps followed by an address. */
function checksumsAt(setting: string): string[] {
  const [name = "", url] = setting.split(/\s+/);
  return name === "" || name === "off" ? [] : [url ?? `https://${name.split("+")[0]}`];
}

/** An entry of `GOPROXY` may leave out its scheme. */
const proxyAt = (entry: string): string | null =>
  withoutCredentials(entry.includes("://") ? entry : `https://${entry}`);
const isKeyword = (entry: string): boolean => /^(direct|off|[,|])$/.test(entry);
const entriesOf = (list: string): string[] => list.match(/[,|]|[^,|\s]+/g) ?? [];
const proxiesIn = (list: string) => entriesOf(list).flatMap((entry) => (!isKeyword(entry) && proxyAt(entry)) || []);

export const go: ToolRegistry = {
  name: "Go",
  serves: ["go"],
  packages: ["go-nocgo"],

  async settings(env) {
    const { HOME: home = "/", XDG_CONFIG_HOME: config = join(home, ".config"), GOENV: chosen } = env;
    const usual = [config, join(home, "Library/Application Support")].map((folder) => join(folder, "go/env"));
    const text = (await Promise.all((chosen ? [chosen] : usual).map(readToolSettings))).join("\n");
    const setting = (name: string) =>
      env[name] || new RegExp(`^\uFEFF?${name}=(.*)`, "m").exec(text)?.[1]?.trim() || "";
    const [proxies, checksums] = [setting("GOPROXY"), setting("GOSUMDB")];
    const values = {
      GOPROXY: entriesOf(proxies)
        .map((entry) => (isKeyword(entry) ? entry : (proxyAt(entry) ?? "")))
        .join(""),
      GOSUMDB: checksums.replace(/(?<=\s)\S+$/, (url) => withoutCredentials(url) ?? ""),
      ...Object.fromEntries(PATTERNS.map((name) => [name, setting(name)])),
    };
    return {
      urls: [...proxiesIn(proxies), ...checksumsAt(checksums)],
      usesDefault: proxies === "",
      variables: Object.fromEntries(Object.entries(values).filter(([, value]) => /[^,|]/.test(value))),
    };
  },

  async askDefaults({ run }) {
    const said = await run(["env", "-u", "GOPROXY", "-u", "GOSUMDB", "GOENV=off", "go", "env", "-json"]);
    const setting = (name: string) => new RegExp(`"${name}": "(.*)"`).exec(said)?.[1] ?? "";
    return [...proxiesIn(setting("GOPROXY")), ...checksumsAt(setting("GOSUMDB"))];
  },
};
