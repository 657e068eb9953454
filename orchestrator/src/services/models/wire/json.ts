// For JSON of which nothing is known. None of these throws.

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
}

/** Some services take a lone value for a list of one. */
export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

/** A key as its most lenient reader sees it: Google takes two spellings, and servers in Go ignore case. */
export function plainKey(key: string): string {
  return key.replaceAll("_", "").toUpperCase().toLowerCase();
}

/** Visits each value with its key, which the items of a list share, without recursion. False skips what is inside. */
export function walk(root: unknown, visit: (value: unknown, key: string, owner: unknown) => unknown): void {
  const left: [unknown, string, unknown][] = [[root, "", undefined]];
  for (let next = left.pop(); next; next = left.pop()) {
    const [value, key, owner] = next;
    const onward = (inner: unknown, name: string, of: unknown) => {
      if (typeof inner === "object" && inner !== null) left.push([inner, name, of]);
      else visit(inner, name, of);
    };
    if (Array.isArray(value)) for (const item of value) onward(item, key, owner);
    else if (visit(value, key, owner) !== false && isObject(value)) {
      for (const name in value) onward(value[name], name, value);
    }
  }
}
