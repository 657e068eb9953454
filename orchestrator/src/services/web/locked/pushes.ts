import { unescape as percentDecode } from "node:querystring";
import { canonicalHost } from "../../../base/egress/address.ts";
import { parseRepositoryUrl } from "../../git/context/git.ts";

/** Whether a request is part of a `git push` to a host of the project's repositories. A path has too many spellings. */
export async function isPushTo(
  host: string,
  target: string,
  repositories: () => Promise<{ url: string }[]>,
): Promise<boolean> {
  if (!/git-receive-pack/i.test(percentDecode(target))) return false;
  return (await repositories()).some(({ url }) => canonicalHost(parseRepositoryUrl(url).host ?? "") === host);
}
