import { posix } from "node:path";

/** For each of these folders, the folders that it may hold, top first. Those in one list never import each other. */
const LAYERS: Record<string, string[][]> = {
  "orchestrator/src": [["app"], ["api"], ["features"], ["engine"], ["services"], ["work"], ["host"], ["base"]],
  "desktop-image/src": [["keeper", "worker"], ["shared"]],
  "web/src": [["app"], ["features"], ["ui"], ["data"]],
};

const RELATIVE_IMPORT = /\b(?:from |import |import\()"(\.[^"]*)"/g;

/** Folder to folder, with one import that shows it. */
type Graph = Map<string, Map<string, string>>;

/** What breaks the layers, or joins folders in a cycle, among these sources by path. Type imports count. */
export function faultsOf(sources: Map<string, string>): string[] {
  const faults: string[] = [];
  const graph: Graph = new Map();
  for (const [file, text] of sources) {
    for (const [root, layers] of Object.entries(LAYERS)) {
      if (file.startsWith(`${root}/`) && !layers.flat().includes(partOf(root, file))) {
        faults.push(`${file} is in none of the layers of ${root}.`);
      }
    }
    for (const [, path = ""] of text.matchAll(RELATIVE_IMPORT)) {
      const imported = posix.join(posix.dirname(file), path);
      const fork = forkOf(file, imported);
      if (!fork) continue;
      const { parent, from, to } = fork;
      const rank = (folder: string) => LAYERS[parent]?.findIndex((names) => names.includes(posix.basename(folder)));
      const [above, below] = [rank(from), rank(to)];
      if (above === undefined || below === undefined) {
        graph.set(from, (graph.get(from) ?? new Map()).set(to, `${file} imports ${imported}`));
      } else if (above >= below) faults.push(`${file} imports ${imported}, which is not in a layer below it.`);
    }
  }
  return [
    ...faults,
    ...cyclesOf(graph).map((steps) => `These imports join folders in a cycle:\n  ${steps.join("\n  ")}`),
  ];
}

const partOf = (root: string, file: string): string => file.slice(root.length + 1).split("/")[0] ?? "";

/** Where two files' paths part: at two folders side by side, or at a folder's own files and a folder inside it. */
function forkOf(one: string, other: string): { parent: string; from: string; to: string } | undefined {
  const [from, to] = [posix.dirname(one).split("/"), posix.dirname(other).split("/")];
  let depth = 0;
  while (depth < from.length && from[depth] === to[depth]) depth += 1;
  if (depth === from.length && depth === to.length) return undefined;
  const top = (parts: string[], count: number) => parts.slice(0, count).join("/");
  return { parent: top(from, depth), from: top(from, depth + 1), to: top(to, depth + 1) };
}

function cyclesOf(graph: Graph): string[][] {
  const cycles: string[][] = [];
  const seen = new Set<string>();
  function visit(folder: string, trail: { folder: string; step: string }[]): void {
    const start = trail.findIndex((earlier) => earlier.folder === folder);
    if (start >= 0) cycles.push(trail.slice(start).map(({ step }) => step));
    if (seen.has(folder)) return;
    seen.add(folder);
    for (const [next, step] of graph.get(folder) ?? []) visit(next, [...trail, { folder, step }]);
  }
  for (const folder of graph.keys()) visit(folder, []);
  return cycles;
}
