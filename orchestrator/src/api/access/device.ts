/** In the order of asking, since each browser also claims to be those after it. */
const BROWSERS = {
  Edge: /Edg\w*\//,
  Opera: /OPR\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  iOS: /iPhone|iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  Linux: /Linux/,
};

/** Enough for a person to tell their sessions apart. */
export function deviceOf(userAgent = ""): string {
  const among = (kinds: Record<string, RegExp>) => Object.entries(kinds).find(([, sign]) => sign.test(userAgent))?.[0];
  const system = among(SYSTEMS);
  return `${among(BROWSERS) ?? "Unknown browser"}${system ? ` on ${system}` : ""}`;
}
