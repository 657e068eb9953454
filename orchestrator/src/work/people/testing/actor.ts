import type { Actor, Person, Role } from "@deskhand/protocol";
import type { Transact } from "../../../base/events/transact.ts";
import { asPerson } from "../queries.ts";
import { addPerson, setRole } from "../store.ts";

export type TestActor = Actor & { person: Person };

/** Adds a person, with roles by project id, and gives them as they act from a browser. */
export function addActor(
  transact: Transact,
  details: { name: string; email?: string },
  roles: Record<string, Role> = {},
): Promise<TestActor> {
  return transact(async (unit) => {
    const person = asPerson(await addPerson(unit, details));
    for (const [projectId, role] of Object.entries(roles)) await setRole(unit, projectId, person.id, role);
    return { kind: "browser", name: person.name, person, address: null };
  });
}
