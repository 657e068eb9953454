import { homedir } from "node:os";
import { expect, test } from "vitest";
import { toAddress } from "./address.ts";

test.each([
  ["localhost:3000/a", "http://localhost:3000/a"],
  ["example.test", "https://example.test"],
  [" http://example.test ", "http://example.test"],
  ["index.html", "file:///shop/index.html"],
  ["/tmp/a #1.html", "file:///tmp/a%20%231.html"],
  ["shop.localhost:3000?a", "http://shop.localhost:3000?a"],
  ["[::1]:3000", "http://[::1]:3000"],
  ["example.test/a.html", "https://example.test/a.html"],
  ["index.html?a=1#top", "file:///shop/index.html?a=1#top"],
  ["missing.html", "file:///shop/missing.html"],
  ["dist/missing.html", "file:///shop/dist/missing.html"],
  ["~/outputs/a.pdf", `file://${homedir()}/outputs/a.pdf`],
])("%s opens %s", (typed, address) => {
  expect(toAddress(typed, "/shop", (path) => ["/shop/index.html", "/tmp/a #1.html"].includes(path))).toBe(address);
});
