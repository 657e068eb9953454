import type { KeyInput } from "puppeteer-core";

const NAMED = [
  ..."Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown Control Shift Alt Meta".split(" "),
  ..."Up Down Left Right".split(" ").map((way) => `Arrow${way}`),
  ...Array.from({ length: 12 }, (_, index) => `F${index + 1}`),
];
const NAMES = new Map([
  ...NAMED.flatMap((name) => [name, name.replace("Arrow", "")].map((as) => [as.toLowerCase(), name] as const)),
  ...Object.entries({ space: " ", ctrl: "Control", cmd: "Meta", esc: "Escape", return: "Enter", del: "Delete" }),
]);

/** Reads such as `Tab Control+a` into chords, all of them before any is pressed. */
export function readKeys(typed: string): KeyInput[][] {
  const chords = typed.trim().split(/\s+/);
  return chords.map((chord) =>
    chord.split(/\+(?=.)/).map((key, index, all) => {
      // Control+A is how people write Control+a.
      const letter = index > 0 && !all.some((other) => /^shift$/i.test(other)) ? key.toLowerCase() : key;
      const name = [...key].length === 1 ? letter : NAMES.get(key.toLowerCase());
      if (name) return name as KeyInput;
      throw new Error(`${JSON.stringify(key)} is not a key. Give one character, Space, or one of ${NAMED.join(", ")}.`);
    }),
  );
}
