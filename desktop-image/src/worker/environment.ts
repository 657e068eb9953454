import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Assignment } from "@deskhand/protocol/link";
import { DESKTOP_FILES, NPM_SETTINGS, RUNTIME } from "../shared/places.ts";
import { expand } from "./expand.ts";
import { javaOptions } from "./java.ts";
import { pathWithToolchains } from "./toolchains/shelf.ts";

const SYSTEM_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt";
const AUTHORITIES = `${RUNTIME}/authorities.pem`;
const EXTRA_AUTHORITIES = `${RUNTIME}/extra-authorities.pem`;
const bundleVariables = [
  "SSL_CERT_FILE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
  "REQUESTS_CA_BUNDLE",
  "CARGO_HTTP_CAINFO",
  "CONDA_SSL_VERIFY",
  "MAMBA_SSL_VERIFY",
];

/** Nobody is there to answer an agent's command. The shells of people undo these. */
const unattended = {
  EDITOR: "true",
  PAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
  GH_PROMPT_DISABLED: "1",
  PIP_NO_INPUT: "1",
  COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
  npm_config_yes: "true",
};

/** Each bash reads what the startup script exported. A first-level one whose input is a socket would skip the file. */
const startupExports = { BASH_ENV: `${RUNTIME}/exports`, SHLVL: "1" };

/**
 * What the agent, the shells and commands run with. The entry point has already set the proxy and the
 * user's own package folders. A project's variables come last, and so win.
 */
export async function makeEnvironment(
  { registries, planFolder, variables }: Pick<Assignment, "registries" | "planFolder" | "variables">,
  home: string,
): Promise<NodeJS.ProcessEnv> {
  const environment: NodeJS.ProcessEnv = {
    ...process.env,
    ...unattended,
    ...startupExports,
    ...registries.pip,
    ...registries.variables,
    PATH: pathWithToolchains(home, process.env.PATH ?? ""),
    // Since version 2, Yarn reads only its own.
    YARN_HTTP_PROXY: process.env.HTTP_PROXY,
    YARN_HTTPS_PROXY: process.env.HTTPS_PROXY,
    YARN_ENABLE_TELEMETRY: "0",
    // Or else micromamba would take the image's own folder, which it cannot write.
    MAMBA_ROOT_PREFIX: join(home, ".local/share/mamba"),
    MATPLOTLIBRC: `${DESKTOP_FILES}/matplotlibrc`,
    DESKHAND_PLAN_DIR: planFolder ? join(home, "specs", planFolder) : undefined,
  };

  // As npm's lowest level of settings, so that a repository's own .npmrc still counts.
  const scopes = Object.entries(registries.npmScopes ?? {}).map(([scope, url]) => `${scope}:registry=${url}`);
  const npmSettings = [
    ...(registries.npm ? [`registry=${registries.npm}`] : []),
    ...scopes,
    "update-notifier=false",
    "fund=false",
    "",
  ];
  await writeFile(NPM_SETTINGS, npmSettings.join("\n"));
  environment.NPM_CONFIG_GLOBALCONFIG = NPM_SETTINGS;
  if (registries.npm) {
    environment.COREPACK_NPM_REGISTRY = registries.npm.replace(/\/$/, "");
    environment.YARN_NPM_REGISTRY_SERVER = registries.npm;
    if (registries.npm.startsWith("http:")) environment.YARN_UNSAFE_HTTP_WHITELIST = new URL(registries.npm).hostname;
  }

  if (registries.certificates) {
    await writeFile(EXTRA_AUTHORITIES, registries.certificates);
    await writeFile(AUTHORITIES, `${await readFile(SYSTEM_AUTHORITIES, "utf8")}\n${registries.certificates}\n`);
    environment.NODE_EXTRA_CA_CERTS = EXTRA_AUTHORITIES;
    for (const name of bundleVariables) environment[name] = AUTHORITIES;
  }

  environment.JAVA_TOOL_OPTIONS = await javaOptions(registries.certificates ? AUTHORITIES : null);

  for (const { name, value } of variables) environment[name] = expand(name, value.replaceAll("\0", ""), environment);
  // The model gateway and the tools are on loopback, whatever else a project wants to reach directly.
  for (const name of ["NO_PROXY", "no_proxy"]) {
    if (environment[name] !== process.env[name]) environment[name] = `${process.env[name]},${environment[name]}`;
  }
  return environment;
}
