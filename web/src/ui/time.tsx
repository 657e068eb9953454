import { type ReactNode, useEffect, useState } from "react";
import { formatAge } from "../data/format/format.ts";

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function TimeAgo({ at, className }: { at: string; className?: string }): ReactNode {
  const now = useNow(30_000);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()} className={className}>
      {formatAge(now - Date.parse(at))}
    </time>
  );
}
