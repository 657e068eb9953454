/** What lies under these keys of a parsed file, whatever shape the file has. */
export function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((each, key) => (each && typeof each === "object" ? Reflect.get(each, key) : undefined), value);
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = at(value, ...keys);
  return typeof found === "string" || typeof found === "number" ? String(found) : undefined;
}
