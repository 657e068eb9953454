import { existsSync } from "node:fs";
import { raw } from "../../../shared/byte-strings.ts";
import { FILE_FOLDERS } from "../../../shared/places.ts";
import { namesIn } from "./walk.ts";

/** Saved in another way, or put there by Deskhand, a package manager or the file system. */
const NOT_WORK = ["repos", "specs", "skills", "go", "node_modules", "nltk_data", "lost+found"];
const SIGNS_OF_PACKAGES = ["pyvenv.cfg", "conda-meta"];
const IN_HOME = /(?:~|\$\{?HOME\}?"?|\/home\/agent)\/([\w.+-]+)/g;

/**
 * What may hold work at the top of the home folder, and of `repos`. Hidden ones are programs' settings and caches. One that
 * the startup script names is the script's: brought back, it could make the script skip what a new volume needs.
 */
export function workAtHome(home: string, startupScript: string, isCheckout: (path: string) => boolean): string[] {
  const scripts = Array.from(startupScript.matchAll(IN_HOME), ([, name]) => name);
  const known = new Set([...FILE_FOLDERS, ...NOT_WORK, ...scripts]);
  const holdsPackages = (name: string) => SIGNS_OF_PACKAGES.some((sign) => existsSync(raw(`${home}/${name}/${sign}`)));
  const others = (namesIn(home) ?? []).filter((name) => !name.startsWith(".") && !known.has(name));
  const strays = (namesIn(`${home}/repos`) ?? []).map((name) => `repos/${name}`).filter((path) => !isCheckout(path));
  return [...FILE_FOLDERS, ...others.filter((name) => !holdsPackages(name)), ...strays];
}
