import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { type BookType, utils, write } from "xlsx";
import { readWorkbook } from "./workbook.ts";

function workbook(rows: unknown[][], bookType: BookType = "xlsx"): Uint8Array {
  const book = utils.book_new();
  utils.book_append_sheet(book, utils.aoa_to_sheet(rows), "Sales");
  return write(book, { type: "buffer", bookType });
}

test("cells keep their place, their format and their digits, and a formula with no result is shown", () => {
  const rows = [[], [null, "007", { t: "n", v: 0.25, z: "0%" }, 4006381333931, { t: "n", f: "SUM(C2:D2)" }]];
  expect(readWorkbook(workbook(rows))).toEqual([
    { name: "Sales", cut: false, rows: [[], ["", "007", "25%", "4006381333931", "=SUM(C2:D2)"]] },
  ]);
});

test.each(["xlsm", "xls", "ods"] as const)("%s is read too", (type) => {
  const [sheet] = readWorkbook(workbook([["Köln", { t: "n", v: 0.25, z: "0%", w: "25%" }, 4006381333931]], type));
  expect(sheet?.rows).toEqual([["Köln", "25%", "4006381333931"]]);
});

test("a long sheet says that it was cut", () => {
  const [sheet] = readWorkbook(workbook(Array.from({ length: 5001 }, (_, row) => [row])));
  expect([sheet?.rows.length, sheet?.cut]).toEqual([5000, true]);
});

test("random bytes are no workbook, whatever they are called", () => {
  for (let seed = 0; seed < 200; seed++) {
    const bytes = createHash("shake256", { outputLength: 2000 }).update(String(seed)).digest();
    expect(() => readWorkbook(bytes), `seed ${seed}`).toThrow("not those of a workbook");
  }
});

test.each(["html", "csv", "txt", "xlml", "biff2"] as const)("%s that was exported as a workbook is read", (type) => {
  expect(readWorkbook(workbook([["Oslo", "Bergen"]], type))[0]?.rows).toEqual([["Oslo", "Bergen"]]);
});
