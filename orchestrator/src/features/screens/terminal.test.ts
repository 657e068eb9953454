import { expect, test } from "vitest";
import { onlyLooks } from "./terminal.ts";

const SIZE = '{"type":"size","columns":80,"rows":24}\n';
const INPUT = '{"type":"input","text":"ls"}\n';

test.each([
  [SIZE, true],
  ['{"type":"shown","bytes":9}\n', true],
  [INPUT, false],
  [SIZE + INPUT, false],
  [INPUT.slice(0, 9), false],
  [SIZE.trim(), false],
  ['{"type":"shown","bytes":9,"more":\n{"type":"input","text":"ls"}\n}\n', false],
])("%j only looks at the terminal: %s", (message, looks) => {
  expect(onlyLooks(Buffer.from(message))).toBe(looks);
});
