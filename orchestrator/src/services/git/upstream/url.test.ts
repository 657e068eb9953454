import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../../base/errors.ts";
import { resolveSubmoduleUrl } from "../serving/submodule-url.ts";
import { parseRepositoryUrl } from "./url.ts";

test.each([
  ["https://example.com/acme/shop.git", "http", "https://example.com/acme/shop.git", "shop"],
  [" https://Example.com/acme/shop/?tab=readme#top\n", "http", "https://example.com/acme/shop", "shop"],
  ["https://acme@example.com/acme/My%20Caf%C3%A9", "http", "https://acme@example.com/acme/My%20Caf%C3%A9", "My-Cafe"],
  ["git@example.com:acme/shop.git", "ssh", "git@example.com:acme/shop.git", "shop"],
  ["work:shop", "ssh", "work:shop", "shop"],
  ["ssh://git@example.com:2222/acme/shop.js.git", "ssh", "ssh://git@example.com:2222/acme/shop.js.git", "shop.js"],
  ["/srv/my shop/.git/", "path", "/srv/my shop/.git", "my-shop"],
  ["file:///srv/--upload-pack%3Dx", "path", "/srv/--upload-pack=x", "upload-pack-x"],
  ["/srv/日本語", "path", "/srv/日本語", "repository"],
])("%j is read", (text, kind, url, name) => {
  expect(parseRepositoryUrl(text)).toMatchObject({ kind, url, name, credential: undefined });
});

test("a credential in the URL is split off", () => {
  expect(parseRepositoryUrl("https://pat:s%40cret@example.com/a.git")).toMatchObject({
    url: "https://example.com/a.git",
    credential: { kind: "token", username: "pat", token: "s@cret" },
  });
  expect(parseRepositoryUrl("https://ghp_abc@example.com/a.git")).toMatchObject({
    url: "https://example.com/a.git",
    credential: { kind: "token", token: "ghp_abc" },
  });
});

test.each([
  "",
  "shop",
  "../shop",
  "--upload-pack=true",
  "-oProxyCommand=true:a",
  "ssh://-oProxyCommand=true/a",
  "example.com:-a",
  "ext::true",
  "fd::3",
  "ftp://example.com/a",
  "https://",
  "https:/example.com/a",
  "https://example.com/a\nb",
  "https://example.com/a%0Ab",
  "ssh://git:secret@example.com/a",
  "pat:secret@example.com:a",
  "https://pat:secret@exa mple.com/a",
])("%j is refused, without being repeated", (text) => {
  expect(() => parseRepositoryUrl(text)).toThrow(UserError);
  expect(() => parseRepositoryUrl(text)).not.toThrow(/secret/);
});

test("whatever is accepted is safe to pass on, and reads back the same", () => {
  const start = fc.constantFrom("", "/", "https://", "ssh://", "file:///", "git@h:", "https://h/", "https://u:p@h/");
  const piece = fc.oneof(fc.constantFrom("/", "..", ".git", "-", ":", "@", "%2e", " "), fc.string({ maxLength: 3 }));
  fc.assert(
    fc.property(start, fc.array(piece, { maxLength: 6 }), (first, rest) => {
      let parsed: ReturnType<typeof parseRepositoryUrl>;
      try {
        parsed = parseRepositoryUrl(first + rest.join(""));
      } catch (error) {
        return void expect(error).toBeInstanceOf(UserError);
      }
      expect(parsed.name).toMatch(/^\w[\w.-]*$/);
      expect(parsed.url).not.toMatch(/^-|^\w+::/);
      expect(parseRepositoryUrl(parsed.url)).toMatchObject({ url: parsed.url, credential: undefined });
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("HTTPS and SSH spellings name one repository", () => {
  const spellings = ["https://example.com/a/b", "git@example.com:a/b.git", "ssh://git@example.com:22/a/b.git/"];
  expect(new Set(spellings.map((url) => parseRepositoryUrl(url).identity)).size).toBe(1);
});

test.each([
  ["https://example.com/a/b.git", "../c.git", "https://example.com/a/c.git"],
  ["https://example.com/a/b.git", "./c", "https://example.com/a/b.git/c"],
  ["git@example.com:a/b.git", "../../x/c.git", "git@example.com:x/c.git"],
  ["git@example.com:/srv/b.git", "../c.git", "git@example.com:/srv/c.git"],
  ["ssh://example.com:22/a/b", "../c", "ssh://example.com:22/a/c"],
  ["/srv/a/b", "../c", "/srv/a/c"],
])("from %s, the submodule %s is %s", (parent, declared, url) => {
  expect(resolveSubmoduleUrl(parseRepositoryUrl(parent), declared).url).toBe(url);
});

test("a relative submodule cannot climb to another host", () => {
  const parent = parseRepositoryUrl("https://example.com/a");
  expect(() => resolveSubmoduleUrl(parent, "../../other.example/b")).toThrow("leads nowhere");
});
