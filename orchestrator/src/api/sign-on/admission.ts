import { ANY_DOMAIN, type GroupRule } from "@deskhand/protocol";

/** What the provider says of a person. Only `issuer` and `subject` say who they are. */
export interface Profile {
  issuer: string;
  subject: string;
  /** Fit to be a person's here, with room for a number after it. */
  name: string;
  email: string | undefined;
  verified: boolean;
  groups: string[];
}

type Claims = Record<string, unknown>;

const textOf = (value: unknown) => (typeof value === "string" && value.trim()) || undefined;

/** A claim's name may hold dots, or be a path such as `realm_access.roles`. */
const claimAt = (claims: Claims, name: string): unknown =>
  claims[name] ?? name.split(".").reduce<unknown>((found, key) => (found as Claims | undefined)?.[key], claims);

/** A name is shown to onlookers, who must not learn an address. */
function nameFrom(given = ""): string {
  const plain = given.replace(/@.*|[\p{C}<>]/gsu, "").trim();
  return (
    plain
      .slice(0, 90)
      .replace(/\p{Cs}$/u, "")
      .trimEnd() || "Someone"
  );
}

export function profileOf(token: Claims & { iss: string; sub: string }, more: Claims, groupsClaim: string): Profile {
  const all = { ...more, ...token };
  // An address and its mark are read from one source, so that the mark cannot vouch for another address.
  const addressed = [token, more].filter(({ email }) => textOf(email));
  const verified = addressed.find(({ email_verified: mark }) => mark === true || mark === "true");
  const email = textOf((verified ?? addressed[0])?.email);
  return {
    issuer: token.iss,
    subject: token.sub,
    name: nameFrom(textOf(all.name) ?? textOf(all.preferred_username) ?? email),
    email,
    verified: verified !== undefined,
    groups: [claimAt(all, groupsClaim)].flat().filter((group) => typeof group === "string"),
  };
}

/** Why the provider's word is not enough to let this person in, or null. */
export function whyNotAdmitted(
  { email, verified, groups }: Profile,
  policy: { name: string; domains: string[]; groups: Pick<GroupRule, "group">[] },
): string | null {
  const invitation = "ask an administrator for an invitation.";
  if (policy.domains.includes(ANY_DOMAIN)) return null;
  if (policy.domains.length === 0) {
    const isMapped = policy.groups.some(({ group }) => groups.includes(group));
    return isMapped
      ? null
      : `You are in no group at ${policy.name} that may use this Deskhand. To get in, ${invitation}`;
  }
  if (!email) return `${policy.name} gave no mail address for you. Add one there, or ${invitation}`;
  if (!verified) return `${policy.name} has not verified your address, ${email}. Verify it there, or ${invitation}`;
  const domain = /^[^@]+@([\w.-]+)$/.exec(email)?.[1]?.toLowerCase();
  if (domain && policy.domains.includes(domain)) return null;
  return `Your address, ${email}, is not in a domain that may use this Deskhand. Use another account, or ${invitation}`;
}
