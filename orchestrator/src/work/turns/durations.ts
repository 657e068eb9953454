const UNITS = [
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** Such as "45 seconds" or "10 minutes", in the largest unit of which there are at least two. */
export function inWords(ms: number): string {
  const [unit, size] = UNITS.find(([, each]) => ms >= 2 * each) ?? ["second", 1000];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(Math.round(ms / size));
}
