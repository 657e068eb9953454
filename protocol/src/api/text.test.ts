import { expect, test } from "vitest";
import { decodeText } from "./text.ts";

const western = (text: string) => Buffer.from(text.replaceAll("€", "\x80"), "latin1");
const forms = {
  "UTF-8": (text: string) => Buffer.from(text),
  "UTF-8 with a mark": (text: string) => Buffer.from(`\uFEFF${text}`),
  "UTF-16 LE": (text: string) => Buffer.from(text, "utf16le"),
  "UTF-16 LE with a mark": (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16 BE": (text: string) => Buffer.from(text, "utf16le").swap16(),
  "UTF-16 BE with a mark": (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "Windows-1252": western,
};
const texts = [
  "",
  "name\nJosé",
  "a\tb\n1\t2\n3\t4\n",
  "BMW;Köln\n",
  "echo 'café 5 €'\n",
  "20°C ±1 µm\n",
  "key+AGE-x ~{ab~}\n",
  `${"x,y\n".repeat(90_000)}é\n`,
];

test.each(Object.entries(forms))("a text saved as %s comes back", (_, save) => {
  for (const text of texts) expect(decodeText(save(text.replaceAll("\n", "\r\n")))).toBe(text);
});

test("a log with colours is UTF-8", () => {
  const log = "\x1b[31m✗ échec\x1b[0m\n".repeat(5);
  expect(decodeText(Buffer.from(log))).toBe(log);
});
