import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RUNTIME } from "../../shared/places.ts";

/** The home holds only links, so that an environment keeps no mirror that the server has since given up. */
export function offerMirrors(home: string, homeFiles: Record<string, string>): void {
  for (const [path, text] of Object.entries(homeFiles)) {
    const target = join(RUNTIME, path.replaceAll("/", "-"));
    writeFileSync(target, text);
    try {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      symlinkSync(target, join(home, path));
    } catch {
      // The link is there already, or else the user's own settings are.
    }
  }
}
