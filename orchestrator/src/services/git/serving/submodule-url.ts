import { UserError } from "../../../base/errors.ts";
import { parseRepositoryUrl, type RepositoryUrl } from "../upstream/url.ts";

/** A submodule's address as git would read it: `./` and `../` start from the repository that declares it. */
export function resolveSubmoduleUrl(parent: RepositoryUrl, declared: string): RepositoryUrl {
  if (!/^\.\.?\//.test(declared)) return parseRepositoryUrl(declared);
  const [, root = "", path = ""] = /^([a-z]+:\/\/[^/]+\/?|\/|.*?(?:\]:|:(?![^[]*\]))\/?)(.*)$/.exec(parent.url) ?? [];
  const parts = path.split("/").filter(Boolean);
  for (const part of declared.split("/")) {
    if (part === "..") {
      if (parts.pop() === undefined) throw new UserError("bad_repository_url", `${declared} leads nowhere.`);
    } else if (part && part !== ".") parts.push(part);
  }
  return parseRepositoryUrl(root + parts.join("/"));
}

/** Where to read a repository with no login. Hosts that take SSH serve their public repositories over HTTPS too. */
export function anonymousUrl(address: RepositoryUrl): URL {
  if (address.kind === "path") {
    const message = `${address.url} is a path on the server. Attach it to the project to use it as a submodule.`;
    throw new UserError("address_refused", message, { status: 403 });
  }
  const url = new URL(
    address.kind === "ssh" ? `https://${address.host}/${address.path.replace(/^\/+/, "")}` : address.url,
  );
  url.username = "";
  return url;
}
