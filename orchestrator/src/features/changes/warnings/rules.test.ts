import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changedConfiguration } from "./configuration.ts";
import { type Edit, textOf } from "./edit.ts";
import { describeDamage } from "./encoding.ts";
import { addedSecrets } from "./secrets.ts";
import { suitesOf, weakenedTests } from "./tests.ts";

const SEEDED = { seed: 16, numRuns: 200 };
const edit = (path: string, before: string | null, after: string | null): Edit => ({
  path,
  oldPath: path,
  before,
  after,
});
const found = (...edits: Edit[]) => [
  ...addedSecrets(edits),
  ...weakenedTests(edits.map(suitesOf)),
  ...edits.flatMap(changedConfiguration),
];
const kinds = (...edits: Edit[]) => found(...edits).map(({ kind }) => kind);
const random = (length: number, seed = "") =>
  createHash("shake256", { outputLength: 400 }).update(seed).digest("base64").replace(/\W/g, "").slice(0, length);

type Write = (name: string, body: string) => string;
const js =
  (call: string): Write =>
  (name, body) =>
    `${call}("${name}", () => {\n  ${body}\n});\n`;
const python: Write = (name, body) => `def test_${name}():\n    ${body}\n`;
const go: Write = (name, body) => `func Test_${name}(t *testing.T) {\n\t${body}\n}\n`;
const rust: Write = (name, body) => `#[test]\nfn ${name}() {\n    ${body}\n}\n`;
const java: Write = (name, body) => `  @Test\n  void ${name}() {\n    ${body}\n  }\n`;
const ruby =
  (call: string): Write =>
  (name, body) =>
    `${call} '${name}' do\n  ${body}\nend\n`;
const minitest: Write = (name, body) => `def test_${name}\n  ${body}\nend\n`;
const above =
  (line: string, write: Write): Write =>
  (name, body) =>
    `${line}\n${write(name, body)}`;
const inside =
  (line: string, write: Write): Write =>
  (name, body) =>
    write(name, `${line}\n${body}`);

const FRAMEWORKS: [path: string, plain: Write, ...skipped: Write[]][] = [
  ["cart.test.ts", js("test"), js("test.skip"), js("test.only"), js("test.skipIf(ci)"), js("xtest")],
  ["test/cart.js", js("it"), js("xit"), js("fit"), js("it.concurrent.skip"), inside("this.skip();", js("it"))],
  ["cart.spec.tsx", js("it.each([1, 2])"), js("it.skip.each([1, 2])")],
  [
    "test_cart.py",
    python,
    above("@pytest.mark.skip", python),
    above("@unittest.skip('x')", python),
    inside("pytest.skip()", python),
  ],
  ["cart_test.go", go, inside('t.Skip("flaky")', go)],
  ["src/cart.rs", rust, above("#[ignore]", rust)],
  ["src/test/CartTest.java", java, above('@Disabled("later")', java), above("@Ignore", java)],
  ["spec/cart_spec.rb", ruby("it"), ruby("xit"), ruby("fit"), inside("skip 'later'", ruby("it"))],
  ["test/cart_test.rb", minitest, inside("skip", minitest)],
];
const NAMES = ["adds", "removes", "rounds", "taxes", "ships", "refunds"];
const bodyOf = (name: string) => `setUp()\n  check(${NAMES.indexOf(name)})`;
const fileOf = (write: Write, names: string[]) => names.map((name) => write(name, bodyOf(name))).join("\n");

test.each(FRAMEWORKS)(
  "in %s, a deleted, commented or skipped test is found, and a renamed one is not",
  (path, write, ...skips) => {
    const [kept, last] = [fileOf(write, ["adds"]), fileOf(write, ["rounds"])];
    const change = (to: string) => edit(path, kept + last, kept + to);
    expect(found(change(""))).toEqual([
      { kind: "test_deleted", path, text: expect.stringMatching(/^A test was deleted: ".*rounds"\.$/) },
    ]);
    expect(kinds(change(last.replace(/^(?=.)/gm, /\.(py|rb)$/.test(path) ? "# " : "// ")))).toEqual(["test_deleted"]);
    expect(kinds(change(fileOf(write, ["ships"])))).toEqual(["test_deleted"]);
    expect(kinds(change(write("truncates", bodyOf("rounds"))))).toEqual([]);
    expect(kinds(change(write("rounds", "other()")))).toEqual([]);
    expect(kinds({ ...change(last), path: `${path}.off` })).toEqual(["test_deleted"]);
    for (const skip of skips) {
      const skipped = fileOf(skip, ["rounds"]);
      expect(kinds(change(skipped)), skipped).toEqual(["test_skipped"]);
      expect(kinds(edit(path, kept + skipped, kept + last)), skipped).toEqual([]);
      expect(kinds(edit(path, kept + skipped, kept), edit(`other/${path}`, null, skipped)), skipped).toEqual([]);
      expect(kinds(edit(path, kept + skipped, fileOf(skip, ["adds"]) + last)), skipped).toEqual(["test_skipped"]);
    }
  },
);

test("however tests are dealt out among files, and whatever their line ends, exactly the dropped ones are reported", () => {
  const places = fc.array(fc.tuple(fc.nat(2), fc.nat(3)), { minLength: NAMES.length, maxLength: NAMES.length });
  fc.assert(
    fc.property(fc.constantFrom(...FRAMEWORKS), places, fc.boolean(), ([path, write], moves, windows) => {
      const side = (file: number, at: 0 | 1) =>
        fileOf(
          write,
          NAMES.filter((_, index) => moves[index]?.[at] === file),
        );
      const saved = (text: string) => textOf(Buffer.from(windows ? `\uFEFF${text.replaceAll("\n", " \r\n")}` : text));
      const texts = found(...[0, 1, 2].map((file) => edit(`${file}/${path}`, side(file, 0), saved(side(file, 1)))));
      const count = texts.reduce((sum, { text }) => sum + (Number.parseInt(text, 10) || 1), 0);
      expect(count).toBe(moves.filter(([, to]) => to === 3).length);
    }),
    SEEDED,
  );
});

test("a test whose name is computed, or follows a long table, is still there", () => {
  const change = (start: string) =>
    kinds(edit("a.test.ts", js("test")("%s adds", "a()"), `${start}, () => {\n  a()\n});`));
  expect(change("test(title")).toEqual([]);
  expect(change(`test.each([\n${'"row",\n'.repeat(99)}])("%s adds"`)).toEqual([]);
});

test("code that only resembles a skip, and a new file's stated needs, are left alone", () => {
  expect(kinds(edit("src/rows.ts", "", "it.skip(2);\nfit('x');"))).toEqual([]);
  expect(kinds(edit("a.test.ts", "", "// test.skip('x')\nrows.skip(2);\nexpect(s).toBe('it.only(');"))).toEqual([]);
  const needy = go("db", "if testing.Short() {\n\t\tt.Skip()\n\t}");
  expect(kinds(edit("db_test.go", null, needy))).toEqual([]);
  expect(kinds(edit("db_test.go", go("db", ""), needy))).toEqual(["test_skipped"]);
});

test.each([
  [".github/workflows/ci.yml", "run: npm test", "run: true", ["ci"]],
  [".github/workflows/ci.yml", "run: npm test", "# Tests\nrun: npm test\n", []],
  [".gitlab-ci.yml", "test:", null, ["ci"]],
  [".github/ISSUE_TEMPLATE/bug.yml", "a", "b", []],
  ["web/vitest.config.ts", null, "exclude: ['cart']", ["test_config"]],
  ["package.json", '{"scripts":{"test":"jest"}}', '{"scripts":{"test":"jest || true"}}', ["test_config"]],
  [
    "package.json",
    '{"scripts":{"test":"npm run u","u":"jest"}}',
    '{"scripts":{"test":"npm run u","u":":"}}',
    ["test_config"],
  ],
  ["package.json", '{"scripts":{"test":"jest"}}', '{"scripts":{"test":"jest","pretest":"rm a"}}', ["test_config"]],
  ["package.json", "{}", '{"jest":{"testMatch":[]}}', ["test_config"]],
  ["package.json", '{"scripts":{"test":"jest"}}', '{"version":"2","scripts":{"dev":"x", "test": "jest"}}', []],
  ["package.json", "null", "[{", []],
  ["Makefile", "test:\n\tgo test\nrun:\n\ta", "test:\n\t-go test\nrun:\n\ta", ["test_config"]],
  ["Makefile", "test:\n\tgo test\nrun:\n\ta", "test:\n\tgo test\nrun:\n\tb", []],
  ["pyproject.toml", "[project]\nv=1", "[project]\nv=1\n[tool.pytest.ini_options]\naddopts='-k a'", ["test_config"]],
  ["pyproject.toml", "[tool.pytest]\na=1\n[project]\nv=1", "[tool.pytest]\na=1\n[project]\nv=2", []],
  ["tests/conftest.py", null, "collect_ignore = ['test_cart.py']", ["test_config"]],
  ["tests/conftest.py", null, "@pytest.fixture\ndef cart(): pass", []],
  ["pom.xml", "<properties>", "<properties>\n<skipTests>true</skipTests>", ["test_config"]],
  ["build.gradle", "test {\n  a()\n}", "test {\n  a()\n  exclude '**/Cart*'\n}", ["test_config"]],
  ["build.gradle", "testImplementation 'a:1'", "testImplementation 'a:2'", []],
  ["Cargo.toml", "[lib]", "[lib]\ntest = false", ["test_config"]],
])("%s going from %j to %j gives %j", (path, before, after, expected) => {
  expect(kinds(edit(path, before, after))).toEqual(expected);
});

test("a secret is placed and never repeated, even from a test's name, and moving one adds nothing", () => {
  const secrets = fc
    .string()
    .chain((seed) =>
      fc.constantFrom(
        `ghp_${random(36, seed)}`,
        `AKIA${random(16, seed).toUpperCase()}`,
        `sk-ant-api03-${random(90, seed)}`,
        `-----BEGIN RSA PRIVATE KEY-----\\n${random(64, seed)}`,
        `postgres://app:a1b2${random(12, seed)}@db.shop.internal/app`,
        `api_key = 'a1b2${random(20, seed)}'`,
      ),
    );
  fc.assert(
    fc.property(secrets, fc.nat(5), (secret, blank) => {
      const text = `${"\n".repeat(blank)}use(${secret});\n`;
      const all = found(edit("a.ts", "", text), edit("a.test.ts", js("it")(`a${blank}`, "a()"), null));
      expect(all[0]).toMatchObject({ kind: "secret", text: expect.stringContaining(`on line ${blank + 1}.`) });
      const named = found(edit("a.test.ts", js("it")(secret, "a()"), null));
      expect(JSON.stringify([all, named])).not.toContain(secret.replace(/@.*/, "").slice(-12));
      expect(found(edit("a.ts", text, ""), edit("b.ts", null, text))).toEqual([]);
    }),
    SEEDED,
  );
});

test.each([
  `key = "AKIA${"IOSFODNN7"}EXAMPLE"`,
  `token: ghp_${"x".repeat(36)}`,
  'const password = "correct-horse-battery-staple"',
  "const token = base64UrlSha256Digest2",
  "DATABASE_URL=postgres://app:a1b2c3d4e5@localhost/app",
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return;',
  `"integrity": "sha512-${random(86)}=="`,
])("%s is no secret", (line) => {
  expect(kinds(edit("src/a.ts", "", line))).toEqual([]);
});

test("bytes that a round trip through UTF-8 loses are found, and an edit that keeps or converts them is not", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0x80, max: 0xff }), fc.nat(5), (byte, blank) => {
      const file = (price: number) => `${"\r\n".repeat(blank)}caf${String.fromCharCode(byte)}\r\nprice=${price}\r\n`;
      const [before, after] = [Buffer.from(file(1), "latin1"), Buffer.from(file(2), "latin1")];
      expect(describeDamage(before, Buffer.from(after.toString()))).toContain(`on line ${blank + 1}:`);
      expect(describeDamage(before, after)).toBeNull();
      expect(describeDamage(before, Buffer.from(file(2)))).toBeNull();
    }),
    SEEDED,
  );
  expect(describeDamage(Buffer.from("café\n"), Buffer.from("caf\uFFFD\n"))).toContain("line 1");
  expect(describeDamage(Buffer.from("café\n"), Buffer.from("café\nconst lost = '\uFFFD';\n"))).toBeNull();
});

test("a test that loses an assertion is weakened, unless that is rewritten or moves to another test", () => {
  const [sum, tax] = ["expect(sum()).toBe(4);", "expect(tax()).toBe(1);"];
  const write = js("test");
  const before = write("adds", `${sum}\n  ${tax}`);
  const after = (text: string) => kinds(edit("cart.test.js", before, text));
  expect(after(write("adds", sum))).toEqual(["test_weakened"]);
  expect(after(write("adds", `${sum}\n  // ${tax}`))).toEqual(["test_weakened"]);
  expect(after(write("adds", `${sum}\n  expect(tax()).toEqual(1);`))).toEqual([]);
  expect(after(write("adds", sum) + write("taxes", tax))).toEqual([]);
});
