import { spawnSync } from "node:child_process";
import { defaultProjectSettings, ProjectSettings } from "@deskhand/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { firstFree, type Naming, namesOf, titleOf } from "./naming.ts";
import { slugOf } from "./slug.ts";

const { branchPattern } = ProjectSettings.shape;
const usual: Naming = { pattern: defaultProjectSettings.branchPattern, mark: null, branches: [] };

test("any prompt gives a title, and a slug of letters and digits", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 300, size: "max" }), (prompt) => {
      expect(titleOf(prompt)).toMatch(/^.{1,81}$/u);
      expect(slugOf(titleOf(prompt))).toMatch(/^(?=.{1,25}$)[\p{L}\p{M}\d]+(-[\p{L}\p{M}\d]+)*$/u);
    }),
    { seed: 2 },
  );
  expect(namesOf(12, "Réparer the checkout's rounding errors", usual)).toEqual({
    branch: "feature/000012-reparer-the-checkout-s",
    planFolder: "design/tasks/000012_reparer-the-checkout-s",
  });
});

test.each([
  ["Исправить корзину", "ispravit-korzinu"],
  ["Größe ändern, Łódź", "grosse-andern-lodz"],
  ["Sửa lỗi đăng nhập", "sua-loi-dang-nhap"],
  ["ログインページを修正。", "ログインページを修正"],
  ["ﾛｸﾞｲﾝ　ＡＰＩ", "ログイン-api"],
  ["修复登录页面", "修复登录页面"],
  ["로그인 수정".normalize("NFD"), "로그인-수정"],
  ["\u202Bإِصلاح صفحة ٤٠٤\u202C", "إصلاح-صفحة-404"],
  ["लॉगिन ठीक करें", "लॉगिन-ठीक-करें"],
  ["🐛🔥", "bug-fire"],
  ["❤️ 👍🏽 🇯🇵", "heart-thumbsup-jp"],
  ["?!", "task"],
])("the title %s can be told from its slug", (title, slug) => {
  expect(slugOf(title)).toBe(slug);
});

test("git takes every name from a pattern that is accepted", () => {
  const pieces = fc.constantFrom("{slug}", "/", ".", "-", "feat", "é", "@", "#", "lock", " ", "{", "~", "refs", "HEAD");
  const side = fc.array(pieces, { maxLength: 3 }).map((parts) => parts.join(""));
  const title = fc.oneof(fc.constant("lock"), fc.string({ unit: "grapheme" }));
  fc.assert(
    fc.property(side, side, title, fc.constantFrom(null, "3fa9c2"), (before, after, title, mark) => {
      const pattern = branchPattern.safeParse(`${before}{number}${after}`).data;
      fc.pre(pattern !== undefined);
      const { branch } = namesOf(7, title, { pattern, mark, branches: [] });
      expect(spawnSync("git", ["check-ref-format", "--branch", branch]).status, branch).toBe(0);
      expect(branch).toContain(mark ?? "000007");
    }),
    { seed: 3 },
  );
});

test.each([
  ["feat/{slug}", "needs {number}"],
  ["{user}/{number}", "but not {user}"],
  ["{number}-{number}", "once each"],
  ["my feat/{number}", 'cannot hold " "'],
  ["$(id)/{number}", 'cannot hold "$"'],
  ["feat/{number}/", "a slash at either end"],
  ["feat/{number}.{slug}", '".lock"'],
  ["-{number}", 'cannot begin with "-"'],
  ["helix-specs/{number}", "cannot begin with helix-specs/"],
  [`${"x".repeat(100)}{number}`, "at most 100 characters"],
])("the pattern %s is refused with its cause", (pattern, cause) => {
  expect(branchPattern.safeParse(pattern).error?.issues).toMatchObject([{ message: expect.stringContaining(cause) }]);
});

test("a name steps around the branches that are in its way", () => {
  const branches = ["team/feat", "Team/Feat-000001-fix", "team/feat-000002-fix/more"];
  expect(firstFree(1, "Fix", { pattern: "team/feat/{number}-{slug}", mark: null, branches })).toEqual({
    number: 3,
    branch: "team/feat-000003-fix",
    planFolder: "design/tasks/000003_fix",
  });
});
