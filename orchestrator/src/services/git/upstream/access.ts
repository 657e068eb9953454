import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Credential } from "@deskhand/protocol";
import { shellWord } from "@deskhand/protocol/link";
import { UserError } from "../../../base/errors.ts";
import type { Settings } from "../../../base/settings/settings.ts";
import { GitError, runGit } from "../core/run.ts";
import type { RepositoryUrl } from "./url.ts";

type Config = [string, string][];

/** How one git command gets into an upstream. A secret is only ever in `env`, or in a file in `folder`. */
export interface Access {
  config: Config;
  env: Record<string, string>;
}

/** What holds git, or its ssh, to an address that was checked. */
export interface Confinement {
  config: Config;
  ssh: string[];
}

export interface Surroundings {
  /** The server's own environment. */
  env: NodeJS.ProcessEnv;
  proxy: Settings["proxy"];
  knownHosts: string;
}

const TRUST_VARIABLES = ["GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR"];
const CONFIG_VARIABLES = ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"];
const LOGIN_VARIABLES = [
  "HOME",
  "USER",
  "XDG_CONFIG_HOME",
  "XDG_RUNTIME_DIR",
  "DBUS_SESSION_BUS_ADDRESS",
  "SSH_AUTH_SOCK",
];
const TRUST_KEYS = /^http\.(.+\.)?(sslcainfo|sslcapath|sslverify|sslbackend|proxy)$/;
const LOGIN_KEYS = /^(credential\.|url\.|http\.|core\.sshcommand$)/;

export function usernameFor(address: RepositoryUrl, credential: Extract<Credential, { kind: "token" }>): string {
  const usual = address.host === "bitbucket.org" ? "x-token-auth" : "x-access-token";
  return credential.username || decodeURIComponent(new URL(address.url).username) || usual;
}

export function checkCredential(address: RepositoryUrl, credential: Credential | undefined): void {
  if (!credential) return;
  const bad = (message: string) => new UserError("bad_credential", message);
  if (address.kind === "path") throw bad("A path on the server takes no token or key. Leave the credential out.");
  if (credential.kind === "token") {
    if (address.kind === "ssh") throw bad("An SSH address takes a key. Give a key, or use the HTTPS address.");
    if (/\p{Cc}/u.test(credential.token + (credential.username ?? ""))) {
      throw bad("The token has a line break or a control character in it. Paste it again.");
    }
  } else if (address.kind === "http") {
    throw bad("An HTTPS address takes a token. Give a token, or use the SSH address.");
  } else if (!/-----BEGIN [A-Z ]*PRIVATE KEY-----/.test(credential.privateKey)) {
    throw bad("That is not a private SSH key. Give the file that starts with -----BEGIN, not the .pub one.");
  } else if (isEncrypted(credential.privateKey)) {
    throw bad("That SSH key has a passphrase, which nobody is there to type. Give a key without one.");
  }
}

function isEncrypted(key: string): boolean {
  const body = Buffer.from(key.replace(/-----[A-Z ]+-----/g, ""), "base64");
  return /ENCRYPTED/.test(key) || body.subarray(0, 60).includes("bcrypt");
}

/** With no credential and no confinement, the server user's credential helpers, SSH agent and URL rewrites take part. */
export async function accessTo(
  address: RepositoryUrl,
  {
    credential,
    confinement,
    folder,
  }: { credential: Credential | undefined; confinement?: Confinement; folder: string },
  { env: own, proxy, knownHosts }: Surroundings,
): Promise<Access> {
  const ownLogin = !credential && !confinement;
  const env: Record<string, string> = {
    // With no home, curl looks up the server user's, and reads the `.netrc` there.
    ...(confinement && { HOME: folder }),
    ...pick(own, ownLogin ? [...TRUST_VARIABLES, ...LOGIN_VARIABLES] : TRUST_VARIABLES),
    ...pick({ http_proxy: proxy.http, https_proxy: proxy.https, no_proxy: proxy.none }),
    GIT_ALLOW_PROTOCOL: address.kind === "ssh" || ownLogin ? "http:https:ssh" : "http:https",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS_REQUIRE: "never",
  };
  const inherited = (await ownConfig(own, folder)).filter(([key]) => (ownLogin ? LOGIN_KEYS : TRUST_KEYS).test(key));
  const config: Config = [["http.lowSpeedLimit", "1"], ["http.lowSpeedTime", "120"], ...inherited];
  config.push(...(confinement?.config ?? []));

  const sshPath = (path: string) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
  const ssh = [
    "BatchMode=yes",
    "ConnectTimeout=20",
    "ServerAliveInterval=30",
    "ControlPath=none",
    "StrictHostKeyChecking=accept-new",
    "UpdateHostKeys=no",
    "HashKnownHosts=no",
    `UserKnownHostsFile=${sshPath(knownHosts)}${ownLogin ? " ~/.ssh/known_hosts" : ""}`,
    ...(confinement?.ssh ?? []),
  ];
  if (credential?.kind === "ssh") {
    const file = join(folder, "key");
    // ssh refuses a key that a paste has indented, given CRLF or left without its last line break.
    const lines = credential.privateKey.trim().split(/\s*\n\s*/);
    await writeFile(file, `${lines.join("\n")}\n`, { mode: 0o600 });
    ssh.push(`IdentityFile=${sshPath(file)}`, "IdentitiesOnly=yes", "IdentityAgent=none");
  }
  const ownSsh = ownLogin && (own.GIT_SSH_COMMAND ?? inherited.findLast(([key]) => key === "core.sshcommand")?.[1]);
  // The server user's SSH configuration can name keys, and hosts to go through.
  const program = confinement ? "ssh -F none" : ownSsh || "ssh";
  env.GIT_SSH_COMMAND = [program, ...ssh.map((option) => `-o ${shellWord(option)}`)].join(" ");

  if (credential?.kind === "token") {
    env.UPSTREAM_USERNAME = usernameFor(address, credential);
    env.UPSTREAM_TOKEN = credential.token;
    // Scoped to the host, so that a redirect elsewhere gets nothing.
    config.push([
      `credential.${new URL(address.url).origin}.helper`,
      `!f() { printf 'username=%s\\npassword=%s\\n' "$UPSTREAM_USERNAME" "$UPSTREAM_TOKEN"; }; f`,
    ]);
  }
  return { config, env };
}

async function ownConfig(own: NodeJS.ProcessEnv, folder: string): Promise<Config> {
  const env = { GIT_CONFIG_NOSYSTEM: "0", GIT_CONFIG_GLOBAL: undefined, ...pick(own, CONFIG_VARIABLES) };
  const listing = await runGit(folder, ["config", "--list", "-z"], { env: { ...env, GIT_DIR: folder } }).catch(
    (error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      throw new UserError(
        "bad_git_config",
        `The server user's git configuration cannot be read: ${error.stderr.trim()}`,
      );
    },
  );
  return listing.split("\0").map((entry) => {
    const [key = "", ...value] = entry.split("\n");
    return [key, value.length > 0 ? value.join("\n") : "true"];
  });
}

function pick(from: NodeJS.ProcessEnv, names = Object.keys(from)): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (from[name] ? [[name, from[name]]] : [])));
}

const AS_OWNER = `
const [uid, gid, ...args] = process.argv.slice(1);
const options = { uid: Number(uid), gid: Number(gid), stdio: "inherit", cwd: "/" };
process.exit(require("child_process").spawnSync("git", args, options).status ?? 1);`;

/** The program at the far end of a path. It accepts another user's repository, and a branch that is checked out. */
export async function programFor(path: string, service: "upload-pack" | "receive-pack"): Promise<string> {
  const args = `-c 'safe.directory=*' -c receive.denyCurrentBranch=updateInstead ${service}`;
  const owner = await stat(path).catch(() => null);
  if (service === "upload-pack" || process.getuid?.() !== 0 || !owner || owner.uid === 0) return `git ${args}`;
  // Root would run that user's hooks, and leave files that they cannot change.
  return `${shellWord(process.execPath)} -e ${shellWord(AS_OWNER)} ${owner.uid} ${owner.gid} ${args}`;
}
