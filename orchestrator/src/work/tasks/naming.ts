const MAX_SLUG = 25;
const MAX_TITLE = 80;

/** The prompt's first line, shortened at a word. */
export function titleOf(prompt: string): string {
  const [line = ""] = prompt.trim().split(/[\r\n]/, 1);
  const words = line
    .slice(0, 1000)
    .replace(/^#+\s+/, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  const letters = [...words];
  if (letters.length <= MAX_TITLE) return words || "Untitled task";
  return `${letters
    .slice(0, MAX_TITLE)
    .join("")
    .replace(/ \S{0,20}$/, "")}…`;
}

export function slugOf(title: string): string {
  const plain = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const slug = plain.replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  if (slug.length <= MAX_SLUG) return slug || "task";
  const wordEnd = slug.lastIndexOf("-", MAX_SLUG);
  return slug.slice(0, wordEnd > 10 ? wordEnd : MAX_SLUG).replace(/-$/, "");
}

export function namesOf(number: number, title: string): { branchName: string; planFolder: string } {
  const padded = String(number).padStart(6, "0");
  const slug = slugOf(title);
  return { branchName: `${padded}-${slug}`, planFolder: `design/tasks/${padded}_${slug}` };
}
