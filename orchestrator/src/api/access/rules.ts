import {
  can,
  isOutside,
  NOBODY,
  Permission,
  projectsOf,
  type Rule,
  type Subject,
  type Thing,
} from "@deskhand/protocol";
import type { Locator } from "../../base/routes/handler.ts";
import { assertCan } from "../../work/people/allowed.ts";
import type { Key } from "./keyring.ts";
import type { TokenRow } from "./tables.ts";

const FULL_ACCESS = Permission.exclude(["credentials"]).options;

function permissionsOf({ scope, readOnly }: TokenRow): Permission[] {
  if (scope === "metrics") return ["metrics"];
  return readOnly ? ["watch", "read"] : FULL_ACCESS;
}

/** A token's subject reads its person's each time, so it never has more than they have now. */
export function subjectOfKey(key: Key, own: Subject): Subject {
  if (key.kind === "share") return { ...NOBODY, only: { permissions: ["watch"], taskId: key.taskId } };
  return {
    get person() {
      return own.person;
    },
    get admin() {
      return own.admin;
    },
    get roles() {
      return own.roles;
    },
    only: { permissions: permissionsOf(key), projectId: key.projectId ?? undefined },
  };
}

/**
 * Throws unless the subject passes the rule, and returns the thing that it is about. A name in `params` is replaced by
 * the id that it stood for.
 */
export async function applyRule(
  subject: Subject,
  { permission, about }: Rule,
  params: Record<string, string>,
  locator: Locator | undefined,
): Promise<Thing> {
  const allowed = (thing: Thing) => {
    assertCan(subject, permission, thing);
    return thing;
  };
  if (isOutside(about)) return allowed(about);
  const key = params[about];
  if (!locator || key === undefined) throw new Error(`Nothing says what :${about} is`);
  // A link, or a token for metrics, gets one refusal whatever exists, so nothing is looked up.
  if (!can(subject, "read", "self")) return allowed(about === "task" ? { projectId: "", taskId: key } : "installation");
  const found = await locator.find(key, subject);
  const thing = found?.thing ?? "installation";
  // Hardly anything is hidden from this caller, so the route says in its own way what is missing.
  if (!found && projectsOf(subject).all) return allowed(thing);
  if (!found || !can(subject, "read", thing)) throw locator.missing(key);
  params[about] = found.key ?? key;
  return allowed(thing);
}
