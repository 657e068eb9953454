import { setMaxListeners } from "node:events";
import { can, NOBODY, type Permission, type Person, type Subject, type Thing } from "@deskhand/protocol";
import type { Db } from "../../base/db/db.ts";
import type { Bus } from "../../base/events/bus.ts";
import type { PersonFact } from "../../base/events/facts.ts";
import { asPerson } from "./queries.ts";
import { members, users } from "./tables.ts";

/**
 * People and their roles: a copy of their tables, which only the active orchestrator writes. Asking takes no wait.
 * It is the bus's first listener, so every other finds it current.
 */
export interface Roster {
  /** Stays current. One who has been removed, or never was, may do nothing. */
  subjectOf(personId: string): Subject;
  /** Also one who has been removed. */
  person(id: string): Person | undefined;
  /** Those who have not been removed, oldest first. */
  everyone(): Person[];
  /** The administrator of longest standing, as whom the data folder's token acts. There always is one. */
  firstAdmin(): Subject;
  /** Aborts, with a sentence as its reason, once the person may no longer do this. */
  whileAllowed(personId: string, permission: Permission, thing: Thing): AbortSignal;
  /** What the tables say and it does not. */
  missed(db: Db): Promise<PersonFact[]>;
}

interface Entry {
  person: Person;
  subject: Subject;
  /** One for each permission and project, however many connections rest on it. */
  leases: Map<string, { permission: Permission; thing: Thing; end: AbortController }>;
}

const LOST = "You no longer have access to this.";

export async function openRoster(db: Db, bus: Bus): Promise<Roster> {
  const entries = new Map<string, Entry>();

  function apply(fact: PersonFact): void {
    const { person } = fact;
    const entry: Entry = entries.get(person.id) ?? { person, subject: { ...NOBODY, roles: {} }, leases: new Map() };
    entries.set(person.id, entry);
    const { subject, leases } = entry;
    if (fact.type === "person.changed") {
      entry.person = person;
      Object.assign(subject, fact.removed ? { ...NOBODY, roles: {} } : { person, admin: fact.admin });
    } else if (fact.role) subject.roles[fact.projectId] = fact.role;
    else delete subject.roles[fact.projectId];
    for (const [key, { permission, thing, end }] of leases) {
      if (can(subject, permission, thing)) continue;
      leases.delete(key);
      end.abort(LOST);
    }
  }

  async function missed(from: Db): Promise<PersonFact[]> {
    const people = await from.select().from(users).orderBy(users.createdAt);
    const roles = await from.select().from(members);
    return people.flatMap((user) => {
      const [person, admin, removed] = [asPerson(user), user.admin, user.removedAt !== null];
      const known = entries.get(user.id);
      const held = known?.subject ?? NOBODY;
      const isCurrent = known?.person.name === user.name && held.admin === admin && !held.person === removed;
      const facts: PersonFact[] = isCurrent ? [] : [{ type: "person.changed", person, admin, removed }];
      const stored = new Map(roles.filter(({ userId }) => userId === user.id).map((row) => [row.projectId, row.role]));
      for (const projectId of new Set([...stored.keys(), ...Object.keys(held.roles)])) {
        const role = stored.get(projectId);
        if (role !== held.roles[projectId]) facts.push({ type: "role.changed", person, projectId, role: role ?? null });
      }
      return facts;
    });
  }

  for (const fact of await missed(db)) apply(fact);
  bus.subscribe((change) => {
    if (change.type === "person.changed" || change.type === "role.changed") apply(change);
  });

  const subjects = () => [...entries.values()].map(({ subject }) => subject);
  return {
    missed,
    subjectOf: (id) => entries.get(id)?.subject ?? NOBODY,
    person: (id) => entries.get(id)?.person,
    everyone: () => subjects().flatMap(({ person }) => person ?? []),
    firstAdmin: () => subjects().find(({ admin }) => admin) ?? NOBODY,
    whileAllowed(id, permission, thing) {
      const entry = entries.get(id);
      if (!entry || !can(entry.subject, permission, thing)) return AbortSignal.abort(LOST);
      const key = `${permission} ${typeof thing === "string" ? thing : `in ${thing.projectId}`}`;
      let lease = entry.leases.get(key);
      if (!lease) {
        lease = { permission, thing, end: new AbortController() };
        // One listener for each open connection.
        setMaxListeners(0, lease.end.signal);
        entry.leases.set(key, lease);
      }
      return lease.end.signal;
    },
  };
}
