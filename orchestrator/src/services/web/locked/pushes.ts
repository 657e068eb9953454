import { unescape as percentDecode } from "node:querystring";
import { canonicalHost } from "../../../base/egress/address.ts";

/** Reads `scheme://host/…` and `user@host:path`. A path on the server has none. */
function hostOf(gitUrl: string): string | undefined {
  const name = gitUrl.includes("://") ? URL.parse(gitUrl)?.hostname : /^(?:[^@/]+@)?([^:/]+):/.exec(gitUrl)?.[1];
  return name && canonicalHost(name);
}

/** Whether a request is part of a `git push` to a host of the project's repositories. A path has too many spellings. */
export async function isPushTo(
  host: string,
  target: string,
  repositories: () => Promise<{ url: string }[]>,
): Promise<boolean> {
  if (!/git-receive-pack/i.test(percentDecode(target))) return false;
  return (await repositories()).some(({ url }) => hostOf(url) === host);
}
