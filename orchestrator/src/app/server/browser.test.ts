import { expect, test } from "vitest";
import { hasBrowser } from "./browser.ts";

const desktop = { env: { DISPLAY: ":0" }, hasTerminal: true, isContained: false, isRoot: false, isMac: false };

test.each([
  ["under X", {}, true],
  ["under Wayland", { env: { WAYLAND_DISPLAY: "wayland-0" } }, true],
  ["on a Mac", { env: {}, isMac: true }, true],
  ["on a console", { env: {} }, false],
  ["over SSH, with X forwarded", { env: { DISPLAY: "localhost:10.0", SSH_CONNECTION: "a 1 b 22" } }, false],
  ["as a service or in a pipe", { hasTerminal: false }, false],
  ["in a container", { isContained: true }, false],
  ["as root", { isRoot: true }, false],
])("whether a browser is opened %s", (_, difference, opens) => {
  expect(hasBrowser({ ...desktop, ...difference })).toBe(opens);
});
