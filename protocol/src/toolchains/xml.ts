/** The contents of each element of this name, outside comments. Enough for Maven's files, where none holds its like. */
export function elementsOf(xml: string, name: string): string[] {
  const [first = "", ...commented] = xml.split("<!--");
  const plain = first + commented.map((part) => part.slice(part.indexOf("-->") + 3)).join("");
  return plain
    .split(`</${name}>`)
    .slice(0, -1)
    .flatMap((part) => part.split(`<${name}>`).slice(1).at(-1)?.trim() ?? []);
}
