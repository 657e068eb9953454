import type { Finder } from "../reading/findings.ts";

const notKnown = (tool: string) => `Nothing is suggested for ${tool}. Add its commands to the setup script.`;

const OTHERS: [name: RegExp, why: string][] = [
  [/^Gemfile$/, notKnown("Bundler")],
  [/^composer\.json$/, notKnown("Composer")],
  [/^Pipfile$/, notKnown("Pipenv")],
  [/^pdm\.lock$/, notKnown("PDM")],
  [/^environment\.ya?ml$/, notKnown("conda")],
  [/^bun\.lockb?$/, notKnown("Bun")],
  [/^deno\.jsonc?$/, notKnown("Deno")],
  [/^mix\.exs$/, notKnown("Mix")],
  [/^build\.sbt$/, notKnown("sbt")],
  [/^[^/]+\.sln$/, notKnown(".NET")],
  [/^(docker-)?compose\.ya?ml$/, 'To start its services, add "docker compose up -d" to the startup script.'],
  [/^\.env\.(example|sample|template)$/, "Its values are examples. Add the real .env to the project's files."],
];

/** Names the files that a person might expect to count. */
export const others: Finder = (folder) => {
  for (const name of folder.names) {
    const why = OTHERS.find(([pattern]) => pattern.test(name))?.[1];
    if (why) folder.unused(name, "The file", why);
  }
  return undefined;
};
