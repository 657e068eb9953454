/** Such as "1 file" or "2,000 files". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}

/** Such as "a, b and c". */
export const listOf = (items: string[]): string => new Intl.ListFormat("en-GB").format(items);

/** The first names of a list, such as "a, b and 3 more". */
export function someOf(names: string[], most: number): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** A commit, as every page and message names it. */
export const shortId = (commit: string): string => commit.slice(0, 7);
