/** Stored paths have no leading slash, and their root is the empty path. */
export function joinPath(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Such a name could not be seen in a list. The server takes any name, since a sandbox's files may have any. */
export function refuseBlank(typed: string): void {
  if (typed.split("/").some((name) => /^[\s\p{Cf}]+$/u.test(name))) throw new Error("A name cannot be only spaces.");
}

export interface Crumb {
  label: string;
  path: string;
}

/** Each folder on the way to a path, which may be absolute. */
export function crumbsOf(path: string): Crumb[] {
  const names = path === "/" ? [""] : path.split("/");
  if (path === "") return [];
  return names.map((name, index) => ({ label: name || "/", path: names.slice(0, index + 1).join("/") || "/" }));
}
