import { type Actor, FIRST_PERSON } from "@deskhand/protocol";

/**
 * The key by which a request is safe to repeat, as it is stored. Two people who choose the same one each get what they
 * asked for. The first person's stay as they are, as do all that are older than people.
 */
export function ownKey({ person }: Actor, key: string): string {
  return !person || person.id === FIRST_PERSON ? key : `${person.id}/${key}`;
}
