import { decodeText, encodingOf } from "@deskhand/protocol";
import { lazy, type ReactNode, useMemo, useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { Button, Pending, ScrollRegion, Segmented } from "../../ui/index.ts";
import { Markdown } from "../../ui/markdown.tsx";
import { CsvView } from "./csv-view.tsx";
import { Details, PreviewBar } from "./details.tsx";
import { fromSecondLine, isBinary } from "./encoding.ts";
import { type Format, formatOf } from "./formats.ts";
import type { Subject } from "./subject.ts";
import { useBytes } from "./use-bytes.ts";

const CodeView = lazy(async () => ({ default: (await import("./code-view.tsx")).CodeView }));

const MAX_BYTES = 2 * 1024 ** 2;

/** The formats that have a view besides their source, and the largest file that gets it. */
const richViews: Partial<Record<Format, { label: string; maxBytes: number }>> = {
  csv: { label: "Table", maxBytes: Number.POSITIVE_INFINITY },
  markdown: { label: "Document", maxBytes: 200 * 1024 },
  html: { label: "Page", maxBytes: MAX_BYTES },
};

// Loading anything would let an agent send data out through the reader's browser.
const NO_REQUESTS = `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"><base target="_blank">`;

export function TextView({ subject }: { subject: Subject }): ReactNode {
  const format = formatOf(subject.name);
  const rich = subject.size <= (richViews[format]?.maxBytes ?? -1) ? richViews[format] : undefined;
  const [mode, setMode] = useState<"rich" | "source">("rich");
  const [follow, setFollow] = useState(false);
  const source = !rich || mode === "source";
  const cut = subject.size > MAX_BYTES;
  const atEnd = source && follow && cut;
  const { data: bytes, error, refetch } = useBytes(subject, MAX_BYTES, atEnd);
  const text = useMemo(() => {
    const shown = bytes && atEnd ? fromSecondLine(bytes) : bytes;
    // A file that is being written may also stop in the middle of a character.
    return shown && decodeText(shown, encodingOf(shown, cut || follow));
  }, [bytes, atEnd, cut, follow]);

  if (error || !bytes || text === undefined) return <Pending error={error} onRetry={refetch} />;
  if (!atEnd && format === "text" && isBinary(bytes))
    return <Details subject={subject} title="This kind of file has no preview" />;

  const modes = rich && (
    <Segmented
      label="View"
      value={mode}
      onChange={setMode}
      options={[
        { value: "rich", label: rich.label },
        { value: "source", label: "Source" },
      ]}
    />
  );
  if (source) {
    return (
      <>
        <PreviewBar>
          {modes}
          {cut && `The ${follow ? "last" : "first"} ${formatBytes(MAX_BYTES)}. Download it for the rest.`}
          <Button size="sm" variant="ghost" className="ml-auto" onClick={() => setFollow(!follow)}>
            {follow ? "Stop following" : "Follow the end"}
          </Button>
        </PreviewBar>
        <CodeView key={subject.name} name={subject.name} text={text} follow={follow} numbered={!atEnd} />
      </>
    );
  }
  if (format === "csv") {
    return (
      <CsvView bytes={bytes} cut={cut}>
        {modes}
      </CsvView>
    );
  }
  return (
    <>
      <PreviewBar>
        {modes}
        {format === "html" && "Scripts, links and outside images are off."}
      </PreviewBar>
      {format === "html" ? (
        <iframe title={subject.name} sandbox="" srcDoc={NO_REQUESTS + text} className="min-h-0 flex-1 bg-white" />
      ) : (
        <ScrollRegion aria-label="Document" className="min-h-0 flex-1 overflow-auto -outline-offset-2">
          <Markdown text={text} className="mx-auto max-w-3xl p-6" />
        </ScrollRegion>
      )}
    </>
  );
}
