import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../base/errors.ts";
import { readHost } from "./hosts.ts";

test("a host has one spelling, however it was pasted", () => {
  const pasted = [
    "API.Example.com.",
    "https://api.example.com:443/v1?x",
    "a.example:8443",
    "http://10.0.0.5:80/",
    "[::1]",
  ];
  expect(pasted.map(readHost)).toEqual([
    "api.example.com",
    "api.example.com",
    "a.example:8443",
    "http://10.0.0.5",
    "[::1]",
  ]);
});

test("wildcards, passwords, other schemes and plain HTTP to a public address are refused", () => {
  expect(() => readHost("*.example.com")).toThrow("wildcard");
  expect(() => readHost("https://me:hunter2@example.com")).toThrow(/^Give the host alone/);
  expect(() => readHost("ftp://example.com")).toThrow("is not a host");
  expect(() => readHost("http://93.184.216.34")).toThrow("only over HTTPS");
});

test("any text is refused in words, or read as a host that reads as itself", () => {
  const unit = fc.constantFrom(..."aZ09.:/[]-_%\\#? é\0", "http://", "https://", "::1", "443", "0x7f");
  fc.assert(
    fc.property(fc.string({ unit }), (entry) => {
      let host: string;
      try {
        host = readHost(entry);
      } catch (error) {
        return error instanceof UserError;
      }
      return readHost(host) === host;
    }),
    { seed: 7, numRuns: 2000 },
  );
});
