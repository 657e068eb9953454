import { homedir } from "node:os";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import type { Credential } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";

export interface RepositoryUrl {
  kind: "http" | "ssh" | "path";
  /** Holds no secret, and parses to itself. */
  url: string;
  /** Null for a path. */
  host: string | null;
  path: string;
  /** Safe as a folder's name and in a URL. */
  name: string;
  /** The same for each spelling of one repository, over HTTPS or SSH. */
  identity: string;
  /** What was written into the URL. */
  credential: Credential | undefined;
}

const MAX_LENGTH = 4096;
const SCP_FORM = /^(?:(\w[\w.+-]*)@)?(\w[\w.-]*|\[[\da-f:]+\]):(?![:-])(.+)$/i;
/** Hosts accept a token in place of the user's name. */
const TOKEN = /^(gh[a-z]_|github_pat_|glpat-|[\w-]{32,}$)/;

/** The message never repeats the text, which may hold a secret. */
function invalid(why: string): UserError {
  const forms = "Use https://host/owner/repo.git, git@host:owner/repo.git, or an absolute path on the server.";
  return new UserError("bad_repository_url", `${why} ${forms}`);
}

export function parseRepositoryUrl(input: string): RepositoryUrl {
  const text = input.trim();
  // A submodule's address can be of any length, and the patterns below take time by its square.
  if (text.length > MAX_LENGTH) throw invalid("The repository's address is too long.");
  if (/\p{Cc}/u.test(text)) throw invalid("The repository's address has a line break or a control character.");
  if (text.startsWith("/")) return fromPath(text);
  if (text.startsWith("~/")) return fromPath(homedir() + text.slice(1));
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(text)) return fromUrl(text);
  const [, , host, path] = SCP_FORM.exec(text) ?? [];
  if (!host || !path || path.includes("@") || /^(https?|ssh|file)$/i.test(host)) {
    throw invalid("That is not a repository's address.");
  }
  return describe("ssh", text, host.toLowerCase(), path);
}

function fromPath(text: string): RepositoryUrl {
  const path = posix.normalize(text).replace(/(?<=.)[/\s]+$/, "");
  return describe("path", path, null, path);
}

function fromUrl(text: string): RepositoryUrl {
  let url: URL;
  let user: string;
  let password: string;
  let path: string;
  try {
    url = new URL(text);
    user = decodeURIComponent(url.username);
    password = decodeURIComponent(url.password);
    path = url.protocol === "file:" ? fileURLToPath(url) : decodeURIComponent(url.pathname);
  } catch {
    throw invalid("The repository's address is not a valid URL.");
  }
  if (/\p{Cc}/u.test(user + password + path)) throw invalid("The repository's address has a control character.");
  if (url.protocol === "file:") return fromPath(path);
  const isHttp = url.protocol === "https:" || url.protocol === "http:";
  if (!isHttp && url.protocol !== "ssh:" && url.protocol !== "git+ssh:") {
    throw invalid(`Deskhand does not use ${url.protocol}// addresses.`);
  }
  if (!/^[\w[]/.test(url.hostname) || user.startsWith("-")) throw invalid("The repository's host is not valid.");
  if (!isHttp && password) throw invalid("SSH takes a key, not a password.");

  let credential: Credential | undefined;
  if (password) credential = { kind: "token", token: password, ...(user && { username: user }) };
  else if (isHttp && TOKEN.test(user)) credential = { kind: "token", token: user };
  const login = user && !credential ? `${url.username}@` : "";
  const clean = `${isHttp ? url.protocol : "ssh:"}//${login}${url.host}${url.pathname.replace(/\/+$/, "")}`;
  return { ...describe(isHttp ? "http" : "ssh", clean, url.hostname.toLowerCase(), path), credential };
}

function describe(kind: RepositoryUrl["kind"], url: string, host: string | null, path: string): RepositoryUrl {
  const bare = path.replace(/\/+$/, "").replace(/\/?\.git$/, "");
  const name = posix
    .basename(bare)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 80)
    .replace(/^[.-]+|[.-]+$/g, "");
  // A folder and its namesake with `.git` can both exist, which on a host they cannot.
  const identity = host === null ? path.replace(/\/\.git$/, "") : `${host}/${bare.replace(/^\/+/, "")}`;
  return { kind, url, host, path, name: name || "repository", identity, credential: undefined };
}
