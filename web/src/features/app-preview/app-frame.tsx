import { PREVIEW_REACHED } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Copy, Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, Empty, toast } from "../../ui/index.ts";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { copy } from "../control/copy.ts";

interface Props {
  url: string;
  taskId: string;
  port: number;
  phone: boolean;
  onRetry(): void;
}

/** The app may do all that a page does, but not take this window to another address. */
const ALLOWED =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads allow-pointer-lock";

const isOnLoopback = () => location.protocol === "http:" && /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

function Forward({ taskId, port, onRetry, children }: Partial<Props> & { children: ReactNode }): ReactNode {
  const command = `deskhand task forward ${taskId} ${port}`;
  async function copyIt(): Promise<void> {
    if (await copy(command)) toast.success("Copied.");
    else toast.error(new Error("The browser would not copy it. Select it, and copy it yourself."));
  }
  const actions = (
    <>
      <Button icon={Copy} onClick={copyIt}>
        Copy the command
      </Button>
      {onRetry && <Button onClick={() => onRetry()}>Try again</Button>}
    </>
  );
  return (
    <Empty icon={Unplug} title="This browser cannot reach the preview" action={actions}>
      <p>{children}</p>
      <p className="mt-2">Or run this on your computer, and open http://localhost:{port}.</p>
      <code className="mt-2 block rounded-md border bg-subtle px-2 py-1.5 text-xs text-fg">{command}</code>
    </Empty>
  );
}

export function AppFrame({ url, taskId, port, phone, onRetry }: Props): ReactNode {
  const { origin, hostname } = new URL(url);
  // A frame loads the browser's own error page like any other, so the entrance says when it is reached.
  const [reached, setReached] = useState(false);
  const [loaded, setLoaded] = useState(false);
  useWindowEvent("message", (event) => event.origin === origin && event.data === PREVIEW_REACHED && setReached(true));

  if (hostname.endsWith(".localhost") && !isOnLoopback()) {
    return (
      <Forward taskId={taskId} port={port}>
        Previews are under localhost, and you have opened Deskhand as {location.hostname}. Set DESKHAND_PREVIEW_DOMAIN
        on the server to give them a domain.
      </Forward>
    );
  }
  const isLost = loaded && !reached;
  return (
    <>
      {isLost && (
        <Forward taskId={taskId} port={port} onRetry={onRetry}>
          Deskhand did not answer at {hostname}. Check that this name leads to the server.
        </Forward>
      )}
      <div className={clsx("min-h-0 flex-1 justify-center bg-canvas", isLost ? "hidden" : "flex", phone && "sm:p-3")}>
        <iframe
          title={`The app on port ${port}`}
          src={url}
          sandbox={ALLOWED}
          allow="clipboard-write; fullscreen"
          onLoad={() => setLoaded(true)}
          className={clsx(
            "size-full bg-white",
            phone && "sm:max-h-[844px] sm:w-[390px] sm:rounded-xl sm:shadow-float sm:ring-1 sm:ring-line-strong",
          )}
        />
      </div>
    </>
  );
}
