import { plural } from "@deskhand/protocol";
import { type ReactNode, useMemo, useState } from "react";
import { Banner, Select } from "../../ui/index.ts";
import { type CsvChoices, delimiters, readCsv } from "./csv.ts";
import { PreviewBar } from "./details.tsx";
import { type Encoding, encodings } from "./encoding.ts";
import { Table } from "./table.tsx";

function Options({ labels }: { labels: Record<string, string> }): ReactNode {
  return Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function CsvView({ bytes, cut, children }: { bytes: Uint8Array; cut: boolean; children: ReactNode }): ReactNode {
  const [chosen, setChosen] = useState<CsvChoices>({});
  const { rows, delimiter, encoding, warnings } = useMemo(
    () => readCsv(bytes, { ...chosen, cut }),
    [bytes, chosen, cut],
  );
  return (
    <>
      <PreviewBar>
        {children}
        <span className="mr-auto">
          {cut ? `The first ${plural(rows.length, "row")}. Download it for the rest.` : plural(rows.length, "row")}
        </span>
        <Select
          aria-label="Delimiter"
          value={delimiter}
          onChange={({ target }) => setChosen({ ...chosen, delimiter: target.value })}
        >
          <Options labels={{ [delimiter]: delimiter, ...delimiters }} />
        </Select>
        <Select
          aria-label="Encoding"
          value={encoding}
          onChange={({ target }) => setChosen({ ...chosen, encoding: target.value as Encoding })}
        >
          <Options labels={encodings} />
        </Select>
      </PreviewBar>
      {warnings.map((warning) => (
        <Banner key={warning} tone="warning" className="shrink-0 rounded-none">
          {warning}
        </Banner>
      ))}
      <Table label="Table" rows={rows} />
    </>
  );
}
