import type { TestServer } from "../e2e/testing/server.ts";

export interface Result {
  /** Where one name has several figures, a colon and the figure's own follow it. */
  name: string;
  unit: string;
  /** Medians. */
  value: number;
  baseline: number;
  ratio: number;
  /** The lowest and the highest sample of each side. */
  spread: { value: [number, number]; baseline: [number, number] };
  target?: string;
}

export interface Context {
  /** Starts a server that is removed, with all its sandboxes, when the benchmark ends. */
  startServer(env?: Record<string, string>): Promise<TestServer>;
  /** Progress, on standard error. */
  say(line: string): void;
}

export interface Benchmark {
  /** What it can measure. `run` is given those that were asked for. */
  names: string[];
  run(context: Context, wanted: Set<string>): Promise<Result[]>;
}

export function percentile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * fraction;
  const [low = Number.NaN, high = Number.NaN] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return low + (high - low) * (at % 1);
}

export function compare(name: string, unit: string, ours: number[], theirs: number[], target?: string): Result {
  const round = (number: number) => Number(number.toPrecision(4));
  const range = (samples: number[]): [number, number] => [round(Math.min(...samples)), round(Math.max(...samples))];
  const [value, baseline] = [round(percentile(ours, 0.5)), round(percentile(theirs, 0.5))];
  const spread = { value: range(ours), baseline: range(theirs) };
  return { name, unit, value, baseline, ratio: round(value / baseline), spread, target };
}

export function tableOf(results: Result[]): string {
  const side = (median: number, [low, high]: [number, number], unit: string) => `${median} ${unit} (${low} to ${high})`;
  const rows = [
    ["Measure", "Deskhand", "Baseline", "Ratio", "Target"],
    ...results.map(({ name, unit, value, baseline, ratio, spread, target = "" }) => [
      name,
      side(value, spread.value, unit),
      side(baseline, spread.baseline, unit),
      ratio.toFixed(2),
      target,
    ]),
  ];
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
