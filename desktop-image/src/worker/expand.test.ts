import { expect, test } from "vitest";
import { expand } from "./expand.ts";

const environment = { PATH: "/bin", HOME: "/home/agent", PRICE: "$&1" };
const braced = (name: string) => `$\{${name}}`;

test.each([
  ["PATH", "/tools:$PATH", "/tools:/bin"],
  ["DATA", `${braced("HOME")}2/$PRICE`, "/home/agent2/$&1"],
  ["PYTHONPATH", "src:$PYTHONPATH", "src:"],
  ["WORDS", "\\$HOME is $HOME", "$HOME is /home/agent"],
])("%s=%s is expanded", (name, value, expected) => {
  expect(expand(name, value, environment)).toBe(expected);
});

test.each(["pa$$word", "$2b$10$HOMEx.y", "\\$other", "$constructor", "$(id) `id` $_", braced("HOME:-x"), "$"])(
  "%s is left alone",
  (value) => expect(expand("SECRET", value, environment)).toBe(value),
);
