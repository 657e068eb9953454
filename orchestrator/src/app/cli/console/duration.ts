import { InvalidArgumentError } from "commander";

const UNITS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** In seconds. */
export function parseDuration(text: string): number {
  const [, number, unit = ""] = /^([1-9]\d{0,8})([smhd])$/.exec(text) ?? [];
  if (!number) throw new InvalidArgumentError("Expected a duration such as 30m, 12h or 7d.");
  return Number(number) * (UNITS[unit] ?? 1);
}
