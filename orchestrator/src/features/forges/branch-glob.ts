/** `*` stands for any text, slashes included. A regular expression could take time by the power of their count. */
export function matchesGlob(glob: string, branch: string): boolean {
  const [first = "", ...middle] = glob.split("*");
  const last = middle.pop();
  if (last === undefined) return branch === first;
  let reached = first.length;
  for (const part of middle) {
    const found = branch.indexOf(part, reached);
    if (found < 0) return false;
    reached = found + part.length;
  }
  return branch.startsWith(first) && branch.slice(reached).endsWith(last);
}
