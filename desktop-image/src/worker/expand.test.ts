import { expect, test } from "vitest";
import { expand } from "./expand.ts";

const environment = { PATH: "/bin", HOME: "/home/agent", PRICE: "$&1" };
const braced = (name: string) => `$\{${name}}`;

test.each([
  ["PATH", "/tools:$PATH", "/tools:/bin"],
  ["DATA", `${braced("HOME")}/$PRICE/x`, "/home/agent/$&1/x"],
  ["GOPATH", "$HOME", "/home/agent"],
  ["PRICE", "$PRICE each", "$&1 each"],
  ["PYTHONPATH", "src:$PYTHONPATH", "src:"],
  ["WORDS", "\\$HOME/a is $HOME/a", "$HOME/a is /home/agent/a"],
])("%s=%s is expanded", (name, value, expected) => {
  expect(expand(name, value, environment)).toBe(expected);
});

test.each([
  "it's $HOME",
  "pa$$word",
  "$2b$10$HOMEx.y",
  "\\$other",
  "$constructor/",
  "$(id) `id` $_",
  braced("HOME:-x"),
  "$",
])("%s is left alone", (value) => expect(expand("SECRET", value, environment)).toBe(value));
