import { decodeText } from "@deskhand/protocol";
// The last release that SheetJS put on npm. A crafted file can stall it or pollute its prototypes (CVE-2024-22363,
// CVE-2023-30533), so it must run only in the worker, which reads one file, hands back text and is ended.
import { type CellObject, read, utils } from "xlsx";

const MAX_ROWS = 5000;

export interface Sheet {
  name: string;
  rows: string[][];
  /** It has more rows than these. */
  cut: boolean;
}

/** A formula has no result until a spreadsheet program has saved the file, and must not look like an empty cell. */
function textOf(cell: CellObject | undefined): string {
  if (!cell) return "";
  if (cell.t === "z" || cell.v === undefined) return cell.f ? `=${cell.f}` : "";
  // The general format would round a long number, such as an id, to eleven digits.
  // An ODS cell comes with no format, only with the text that was shown when it was saved.
  const general = cell.z === undefined ? cell.w?.includes("E+") !== false : cell.z === "General";
  if (typeof cell.v === "number" && general) {
    return String(Number.isInteger(cell.v) ? cell.v : Number(cell.v.toPrecision(15)));
  }
  return cell.w ?? String(cell.v);
}

/** A zip, an OLE container, and the bare records of Excel 2 to 5. */
const SIGNATURES = [
  [0x50, 0x4b, 3, 4],
  [0xd0, 0xcf, 0x11, 0xe0],
  [9, 0, 4, 0],
  [9, 2, 6, 0],
  [9, 4, 6, 0],
  [9, 8],
];

/** The reader takes whatever it does not know for CSV. That suits the text that many programs export as `.xls`. */
function isReadable(bytes: Uint8Array): boolean {
  if (SIGNATURES.some((signature) => signature.every((byte, index) => bytes[index] === byte))) return true;
  return !/[^\P{Cc}\t\n\f]/u.test(decodeText(bytes.subarray(0, 8000)).replace(/[\x7f-\x9f]/g, ""));
}

/** Cells as their number formats show them. */
export function readWorkbook(bytes: Uint8Array): Sheet[] {
  if (!isReadable(bytes)) throw new Error("its contents are not those of a workbook.");
  const options = { dense: true, sheetRows: MAX_ROWS + 1, sheetStubs: true, cellNF: true, cellHTML: false };
  const book = read(bytes, { ...options, dateNF: "yyyy-mm-dd" });
  return book.SheetNames.map((name) => {
    const sheet = book.Sheets[name];
    const lastRow = utils.decode_range(sheet?.["!fullref"] ?? sheet?.["!ref"] ?? "A1").e.r;
    const cells: (CellObject[] | undefined)[] = Array.isArray(sheet) ? sheet : [];
    const rows = Array.from(cells.slice(0, MAX_ROWS), (row) => Array.from(row ?? [], textOf));
    return { name, rows, cut: lastRow >= MAX_ROWS };
  });
}
