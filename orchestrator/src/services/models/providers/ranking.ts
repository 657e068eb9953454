import type { Listed } from "./asking/listing.ts";

type Ranked = Pick<Listed, "id" | "created" | "unfit">;

/** Families that are good at code, best first. Versions are compared only within one. */
const FAMILIES = [
  /claude|sonnet|opus|haiku/,
  /gpt-(?!oss)|codex/,
  /gemini/,
  /qwen.*coder/,
  /devstral/,
  /coder/,
  /kimi/,
  /glm/,
  /deepseek/,
  /qwen/,
  /gpt-oss/,
  /mistral/,
  /llama/,
];

const words = (choices: string) => new RegExp(`(^|[^a-z])(${choices})($|[^a-z])`);
const SMALL = words("haiku|mini|nano|lite|luna|tiny|free");
const DEAR = words("fable|mythos|astra|ultra|gpt-[\\d.]+-pro|o\\d-pro");
const SPECIAL = words("search|research|live|computer-use|robotics|guard|safeguard|base|gpt-.*(chat|instruct)");
const SECOND_TIER = words("opus|flash");
const SECOND_CHOICE = words("terra|codex");
const UNSETTLED = words("preview|exp|experimental|beta");

interface Reading {
  family: number;
  major: number;
  minor: number;
  /** Billions of parameters, where the name gives them. */
  size: number;
  /** The name without its numbers: what its versions have in common. */
  line: string;
}

function read(name: string): Reading {
  const size = /(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z])/.exec(name);
  const bare = name.replace(/-\d{4}-\d\d-\d\d|-\d\d-\d{4}|\d{3,}|\d+(\.\d+)?[bk](?![a-z])|[-:]v\d:\d|:.*/g, "");
  const [, major = 0, minor = 0] = /(\d+)(?:[.-](\d)(?!\d)|\.(\d+))?/.exec(bare)?.filter(Boolean) ?? [];
  const family = FAMILIES.findIndex((pattern) => pattern.test(name));
  return {
    family: family < 0 ? FAMILIES.length : family,
    major: Number(major),
    minor: Number(minor),
    size: Number(size?.[1] ?? 0),
    line: (bare.match(/[a-z]+/g) ?? [])
      .filter((word) => !UNSETTLED.test(word))
      .slice(0, 2)
      .join("-"),
  };
}

const nameOf = (id: string) => id.toLowerCase().replace(/^.*\//, "");

/** Lower is better, and the first difference decides. */
function standing({ id, created, unfit }: Ranked): number[] {
  const name = nameOf(id);
  const { family, major, minor, size } = read(name);
  const known = family < FAMILIES.length;
  return [
    unfit || SPECIAL.test(name) ? 3 : DEAR.test(name) ? 2 : SMALL.test(name) && known ? 1 : 0,
    family,
    known ? -major : 0,
    Number(SECOND_TIER.test(name)),
    known ? -minor : 0,
    Number(SECOND_CHOICE.test(name)),
    Number(UNSETTLED.test(name)),
    -size,
    // A plain name follows its newest snapshot.
    known ? name.length : 0,
    -created,
  ];
}

/**
 * Best default first: the newest version of a tier that suits daily coding, ahead of the small and the very dear.
 * No version is named here, so a model that is released later takes its place by itself.
 */
export function rankModels(models: Ranked[]): string[] {
  return models
    .map((model) => ({ id: model.id, standing: standing(model) }))
    .toSorted((a, b) => {
      const difference = a.standing.map((value, at) => value - (b.standing[at] ?? 0)).find(Boolean);
      return difference ?? (a.id < b.id ? -1 : 1);
    })
    .map(({ id }) => id);
}

export const MAX_CANDIDATES = 6;
const MAX_OF_A_LINE = 2;

/** The models to try, in order. A key is often refused a whole line, so one line may not use up the tries. */
export function candidatesOf(ranked: string[]): string[] {
  const counts = new Map<string, number>();
  const varied = ranked.filter((id) => {
    const { line } = read(nameOf(id));
    counts.set(line, (counts.get(line) ?? 0) + 1);
    return (counts.get(line) ?? 0) <= MAX_OF_A_LINE;
  });
  const chosen = new Set([...new Set([...varied, ...ranked])].slice(0, MAX_CANDIDATES));
  return ranked.filter((id) => chosen.has(id));
}
