import { WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { useConnection } from "../../../data/index.ts";
import { Banner } from "../../../ui/index.ts";

export function ConnectionBanner(): ReactNode {
  if (useConnection() !== "lost") return null;
  return (
    <Banner tone="warning" icon={WifiOff} className="rounded-none border-b">
      <strong className="font-medium">Connection lost.</strong> Reconnecting… What you see may be out of date.
    </Banner>
  );
}
