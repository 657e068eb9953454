import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Assignment } from "@deskhand/protocol/link";
import { RUNTIME } from "../shared/places.ts";

const SYSTEM_AUTHORITIES = "/etc/ssl/certs/ca-certificates.crt";
const AUTHORITIES = `${RUNTIME}/authorities.pem`;
const EXTRA_AUTHORITIES = `${RUNTIME}/extra-authorities.pem`;
const NPM_SETTINGS = `${RUNTIME}/npmrc`;
const bundleVariables = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "REQUESTS_CA_BUNDLE"];

/**
 * What the agent, the shells and commands run with. The entry point has already set the proxy and the
 * user's own package folders. A project's variables come last, and so win.
 */
export async function makeEnvironment(
  { registries, planFolder, variables }: Assignment,
  home: string,
): Promise<NodeJS.ProcessEnv> {
  const environment: NodeJS.ProcessEnv = {
    ...process.env,
    ...registries.pip,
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
  }

  if (registries.certificates) {
    await writeFile(EXTRA_AUTHORITIES, registries.certificates);
    await writeFile(AUTHORITIES, `${await readFile(SYSTEM_AUTHORITIES, "utf8")}\n${registries.certificates}\n`);
    environment.NODE_EXTRA_CA_CERTS = EXTRA_AUTHORITIES;
    for (const name of bundleVariables) environment[name] = AUTHORITIES;
  }

  for (const { name, value } of variables) environment[name] = value.replaceAll("\0", "");
  // The model gateway and the tools are on loopback, whatever else a project wants to reach directly.
  for (const name of ["NO_PROXY", "no_proxy"]) {
    if (environment[name] !== process.env[name]) environment[name] = `${process.env[name]},${environment[name]}`;
  }
  return environment;
}
