/** How GitHub says that a token is not authorized for an organization that uses single sign-on. */
export const SSO_HEADER = "x-github-sso";

const REMEDY = "Use Configure SSO beside the token in GitHub's settings.";

/** Why a request was refused, if it was for that. The address in the header lasts an hour, so it is not passed on. */
export function ssoRefusal(header: string | null): string | undefined {
  if (!header?.startsWith("required")) return undefined;
  const [, name = "the repository's organization"] = /\/(?:orgs|enterprises)\/([\w.-]{1,100})\/sso/.exec(header) ?? [];
  return `The token is not authorized for the single sign-on of ${name}. ${REMEDY}`;
}

/** What a list leaves out, if it does. The header gives the organizations' ids, and no names. */
export function ssoOmission(header: string): string | undefined {
  if (!header.startsWith("partial-results")) return undefined;
  const count = header.split(",").length;
  const whose = count === 1 ? "an organization" : `${count} organizations`;
  return `The repositories of ${whose} are left out, because the token is not authorized for single sign-on there. ${REMEDY}`;
}
