import type { Word } from "../../base/events/facts.ts";
import type { Unit } from "../../base/events/transact.ts";
import { oneLine } from "../../base/untrusted.ts";

/** Goes wherever the person is notified of what needs them, if they can then see the project. Its texts stay text. */
export function tellPerson(unit: Unit, { title, text, ...word }: Omit<Word, "type">): void {
  unit.announce({ type: "person.told", ...word, title: oneLine(title, 200), text: oneLine(text, 1000) });
}
