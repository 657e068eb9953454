import fc from "fast-check";
import { expect, test } from "vitest";
import { createOutputReader } from "./output.ts";

test("the text and the status are the same wherever the bytes are split", () => {
  const bytes = "\x1b[32mgreen\x1b[0m\r\n\x1b]7770;other;0\x07unfinished\x1b]7770;mark;3\x07later\r\n";
  const cut = fc.nat(bytes.length);
  const property = fc.property(cut, cut, (a, b) => {
    const [first, second] = [Math.min(a, b), Math.max(a, b)];
    const pieces = [bytes.slice(0, first), bytes.slice(first, second), bytes.slice(second)].flatMap(
      createOutputReader("mark"),
    );
    const told = pieces.map(({ text, exitCode }) => (exitCode === undefined ? text : `${text}<${exitCode}>`));
    expect(told.join("")).toBe("green\nunfinished<3>later\n");
  });
  fc.assert(property, { seed: 1 });
});
