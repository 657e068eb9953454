import { expect, test } from "vitest";
import { toAddress } from "./address.ts";

test.each([
  ["localhost:3000/a", "http://localhost:3000/a"],
  ["example.test", "https://example.test"],
  [" http://example.test ", "http://example.test"],
  ["index.html", "file:///shop/index.html"],
  ["/tmp/a #1.html", "file:///tmp/a%20%231.html"],
])("%s opens %s", (typed, address) => {
  expect(toAddress(typed, "/shop", (path) => path === "/shop/index.html")).toBe(address);
});
