import type { Folder } from "../reading/tree.ts";
import { at, textOf } from "../reading/values.ts";

/** Commands that serve, and the port that each takes unless it is told another. */
const SERVERS: [RegExp, number | null][] = [
  [/^(next|nuxt|nuxi)( dev| -|$)|^(react-scripts|craco|docusaurus|nest) start|^remix dev/, 3000],
  [/^(vite|vitepress)( dev| serve| -|$)|^(react-router dev|remix vite:dev)/, 5173],
  [/^astro dev/, 4321],
  [/^ng serve/, 4200],
  [/^gatsby develop/, 8000],
  [/^(webpack serve|webpack-dev-server|vue-cli-service serve|http-server)/, 8080],
  [/^parcel (?!build|watch)/, 1234],
  [/^(nodemon|ts-node-dev|tsx watch|node --watch|concurrently|run-p|turbo( run)? dev)\b/, null],
  [/^(node|tsx|ts-node) .*\b(server|app|www)\b/, null],
];

/** The package script that starts the project's development server. */
export function serverOf(folder: Folder, scripts: unknown): { script: string; port: number | null } | undefined {
  const candidates = ["dev", "start", "serve"].filter((script) => textOf(at(scripts, script)));
  for (const script of candidates) {
    const line = textOf(at(scripts, script)).slice(0, 1000);
    const commands = line.split(/[&|;]/).map((part) =>
      part
        .trim()
        .replace(/\s+/g, " ")
        .replace(/^((cross-env|npx|\w+=\S*) )+/, ""),
    );
    const known = SERVERS.find(([pattern]) => commands.some((command) => pattern.test(command)));
    if (!known) continue;
    const told = Number(/(?:--port[= ]|\s-p |\bPORT=)(\d+)/.exec(line)?.[1]);
    return { script, port: told >= 1 && told <= 65_535 ? told : known[1] };
  }
  for (const script of candidates) {
    const why = "It is not known to start a development server. If it does, add it to the startup script.";
    folder.unused("package.json", `The script "${script}"`, why);
  }
  return undefined;
}
