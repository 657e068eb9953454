export function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${Math.floor(minutes / (24 * 60))} d ago`;
}

export function formatWait(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** The time of day, after the date if that is not today's. */
export function formatClock(at: number): string {
  const date = new Date(at);
  const time = date.toLocaleTimeString([], { timeStyle: "medium" });
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, ${time}`;
}

/** Without how every path in a sandbox starts, which tells a reader nothing. */
export const shortPath = (path: string): string => path.replace(/^\/home\/[^/]+\/(repos\/)?/, "");

export function formatBytes(bytes: number): string {
  const units = ["B", "KB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const value = bytes / 1024 ** power;
  return `${value < 10 && power > 0 ? value.toFixed(1) : Math.round(value)} ${units[power]}`;
}

/** For a name or a value on one line, where a line break or a NUL would otherwise go unseen. */
export function withVisibleControls(text: string): string {
  return text.replace(/[^ -\uffff]/g, (control) =>
    control === "\n" ? "↵" : String.fromCharCode(0x2400 + control.charCodeAt(0)),
  );
}

export const formatMoment = (at: string): string =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** Whether each word of a search is somewhere in the text, in any case. */
export function hasWords(text: string, search: string): boolean {
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));
}
