import { PREVIEW_REACHED } from "@deskhand/protocol";
import { clsx } from "clsx";
import { Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, Empty } from "../../ui/index.ts";
import { useSize } from "../../ui/use-size.ts";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { CopyButton } from "../control/copy-button.tsx";

/** `desktop` is shrunk to fit the pane. */
export type Size = "pane" | "desktop" | "phone";

const DESKTOP_WIDTH = 1280;

interface Props {
  url: string;
  taskId: string;
  port: number;
  size: Size;
  onRetry(): void;
}

/** The app may do all that a page does, but not take this window to another address. */
const ALLOWED =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads allow-pointer-lock";

const isOnLoopback = () => location.protocol === "http:" && /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

function Forward({ taskId, port, onRetry, children }: Partial<Props> & { children: ReactNode }): ReactNode {
  const command = `deskhand task forward ${taskId} ${port}`;

  const actions = (
    <>
      <CopyButton text={command}>Copy the command</CopyButton>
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

export function AppFrame({ url, taskId, port, size, onRetry }: Props): ReactNode {
  const { origin, hostname } = new URL(url);
  // A frame loads the browser's own error page like any other, so the entrance says when it is reached.
  const [reached, setReached] = useState(false);
  const [loaded, setLoaded] = useState(false);
  const [measure, pane] = useSize();
  const scale = Math.min(1, (pane?.width ?? 0) / DESKTOP_WIDTH) || 1;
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
      <div
        ref={measure}
        className={clsx(
          "relative min-h-0 flex-1 justify-center overflow-hidden bg-canvas",
          isLost ? "hidden" : "flex",
          size === "phone" && "sm:p-3",
        )}
      >
        <iframe
          title={`The app on port ${port}`}
          src={url}
          sandbox={ALLOWED}
          allow="clipboard-write; fullscreen"
          onLoad={() => setLoaded(true)}
          style={size === "desktop" ? { scale, width: `${100 / scale}%`, height: `${100 / scale}%` } : undefined}
          className={clsx(
            "size-full bg-white",
            size === "desktop" && "absolute top-0 left-0 max-w-none origin-top-left",
            size === "phone" &&
              "sm:max-h-[844px] sm:w-[390px] sm:rounded-xl sm:shadow-float sm:ring-1 sm:ring-line-strong",
          )}
        />
      </div>
    </>
  );
}
