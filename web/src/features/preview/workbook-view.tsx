import { plural } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { ErrorState, Loading, Segmented } from "../../ui/index.ts";
import { Details, PreviewBar } from "./details.tsx";
import type { Subject } from "./subject.ts";
import { Table } from "./table.tsx";
import { fetchBytes } from "./use-bytes.ts";
import type { Sheet } from "./workbook.ts";

const MAX_BYTES = 25 * 1024 ** 2;

/** A small workbook can unpack into a huge one, so it is read away from the page. */
function readInWorker(bytes: Uint8Array, signal: AbortSignal): Promise<Sheet[]> {
  const worker = new Worker(new URL("./workbook-worker.ts", import.meta.url));
  return new Promise<Sheet[]>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = () => reject(new Error("The workbook reader stopped. Download the file instead."));
    worker.onmessage = ({ data }: MessageEvent<Sheet[] | string>) =>
      typeof data === "string" ? reject(new Error(`It may be damaged or locked: ${data}`)) : resolve(data);
    worker.postMessage(bytes, [bytes.buffer]);
  }).finally(() => worker.terminate());
}

export function WorkbookView({ subject }: { subject: Subject }): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const {
    data: sheets,
    error,
    refetch,
  } = useQuery({
    queryKey: ["workbook", subject.url],
    queryFn: async ({ signal }) => readInWorker(await fetchBytes(subject.url, 0, MAX_BYTES, signal), signal),
    enabled: subject.size <= MAX_BYTES,
    gcTime: 0,
  });
  if (subject.size > MAX_BYTES) {
    return <Details subject={subject} title={`A workbook over ${formatBytes(MAX_BYTES)} has no preview`} />;
  }
  if (error) return <ErrorState title="This workbook could not be read" error={error} onRetry={refetch} />;
  if (!sheets) return <Loading />;
  const sheet = sheets.find(({ name }) => name === chosen) ?? sheets[0];
  if (!sheet) return <Details subject={subject} title="This workbook has no sheets" />;
  return (
    <>
      <PreviewBar>
        <div className="max-w-full overflow-x-auto">
          <Segmented
            label="Sheet"
            value={sheet.name}
            options={sheets.map(({ name }) => ({ value: name, label: name }))}
            onChange={setChosen}
          />
        </div>
        <span>
          {sheet.cut && "The first "}
          {plural(sheet.rows.length, "row")}. Download it for {sheet.cut && "the rest, and "}any charts.
        </span>
      </PreviewBar>
      <Table key={sheet.name} label={sheet.name} rows={sheet.rows} />
    </>
  );
}
