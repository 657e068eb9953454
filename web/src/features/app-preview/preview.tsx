import { type ListeningPort, previewApi } from "@deskhand/protocol";
import { ExternalLink, RotateCw } from "lucide-react";
import { type FormEvent, type ReactNode, useEffect, useState } from "react";
import { useCall } from "../../data/index.ts";
import { IconButton, Input, Options, Pending, Segmented, Select, toast } from "../../ui/index.ts";
import { useSearchParam } from "../../ui/navigation/index.ts";
import { AppFrame, type Size } from "./app-frame.tsx";

interface Props {
  taskId: string;
  port: number;
  ports: ListeningPort[];
  onPort(port: string): void;
}

const sizes: { value: Size; label: string }[] = [
  { value: "pane", label: "Fit" },
  { value: "desktop", label: "Desktop" },
  { value: "phone", label: "Phone" },
];

/** People paste the address that a dev server prints. */
const pathIn = (text: string) => `/${text.trim().replace(/^(https?:\/\/[^/?#]*)?\/*/i, "")}`;

export function Preview({ taskId, port, ports, onPort }: Props): ReactNode {
  const [asked, setSize] = useSearchParam("size");
  const size = sizes.find(({ value }) => value === asked)?.value ?? "pane";
  const [typed, setTyped] = useState("/");
  const { mutate: load, data, error } = useCall(previewApi.open);
  const tab = useCall(previewApi.open, {
    onSuccess: ({ url }) => void window.open(url, "_blank", "noopener"),
    onError: toast.error,
  });
  useEffect(() => load({ task: taskId, body: { port } }), [load, taskId, port]);

  const input = { task: taskId, body: { port, path: pathIn(typed) } };
  function go(event?: FormEvent): void {
    event?.preventDefault();
    setTyped(input.body.path);
    load(input);
  }
  const programs = new Map(ports.map((each) => [each.port, each.program]));
  return (
    <section aria-label="Preview" className="@container flex min-h-0 flex-1 flex-col">
      <form onSubmit={go} className="flex shrink-0 items-center gap-1.5 border-b px-2 py-1.5">
        <Select
          aria-label="Port"
          value={port}
          onChange={({ target }) => onPort(target.value)}
          className="w-32 shrink-0 @xl:w-40"
        >
          <Options
            values={[...new Set([...programs.keys(), port])]}
            label={(each) => `${each} · ${programs.get(each) ?? "closed"}`}
          />
        </Select>
        <Input
          aria-label="Path"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          spellCheck={false}
          autoCapitalize="none"
          className="font-mono text-xs"
        />
        <IconButton type="submit" icon={RotateCw} label="Load this path" />
        <div className="flex @max-lg:hidden">
          <Segmented label="Size" value={size} options={sizes} onChange={setSize} />
        </div>
        <IconButton icon={ExternalLink} label="Open in a tab" onClick={() => tab.mutate(input)} />
      </form>
      {data ? (
        <AppFrame key={data.url} url={data.url} taskId={taskId} port={port} size={size} onRetry={go} />
      ) : (
        <Pending error={error} onRetry={go} />
      )}
    </section>
  );
}
