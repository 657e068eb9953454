import fc from "fast-check";
import pg from "pg";
import { expect, test } from "vitest";
import { loginOf, poolConfigOf } from "./address.ts";

const at = (query: string) => `postgres://me:p%40ss@db.invalid/work?${query}`;

test.each([
  ["sslmode=require", { rejectUnauthorized: false }, "sslmode=require"],
  ["sslmode=no-verify", { rejectUnauthorized: false }, "sslmode=require"],
  ["sslmode=require&uselibpqcompat=true", { rejectUnauthorized: false }, "sslmode=require"],
  ["sslmode=verify-full", {}, "sslmode=verify-full&sslrootcert=system"],
  ["sslrootcert=system", {}, "sslrootcert=system"],
  ["sslmode=disable", false, "sslmode=disable"],
])("%s means the same to the server and to pg_dump", (query, ssl, forLibpq) => {
  expect(new pg.Client(poolConfigOf(at(query))).ssl).toEqual(ssl);
  expect(loginOf(at(query))).toEqual({
    address: `postgres://me@db.invalid/work?${forLibpq}`,
    env: { PGPASSWORD: "p@ss" },
  });
});

test("a password in the query reaches pg_dump whole, and never as an argument", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (password) => {
      const url = `postgres://me@db.invalid/work?options=-c%20a%3Db&password=${encodeURIComponent(password)}`;
      expect(loginOf(url)).toEqual({
        address: "postgres://me@db.invalid/work?options=-c%20a%3Db",
        env: { PGPASSWORD: password },
      });
    }),
    { seed: 1 },
  );
});
