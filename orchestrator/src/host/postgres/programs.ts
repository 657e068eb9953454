import { messageOf, UserError } from "../../base/errors.ts";
import { ensureCondaPrograms, hasCondaPrograms } from "../programs/conda.ts";
import { type Report, step } from "../programs/progress.ts";

/** A data folder opens only with the major version that made it, so this is pinned. */
export const POSTGRES_MAJOR = "18";
const NAME = `postgres-${POSTGRES_MAJOR}`;

export const hasPostgresPrograms = (cache: string): boolean => hasCondaPrograms(cache, NAME);

/** Installs Postgres from conda-forge if it is missing, and returns its folder. */
export function ensurePostgresPrograms(cache: string, report: Report): Promise<string> {
  const ensure = (note?: Report) =>
    ensureCondaPrograms(cache, NAME, [`postgresql=${POSTGRES_MAJOR}`], note).catch((error) => {
      if (error instanceof UserError) throw error;
      throw new UserError(
        "postgres_install_failed",
        `Postgres could not be installed from conda-forge. Check the network, or set DATABASE_URL.\n${messageOf(error)}`,
      );
    });
  return hasPostgresPrograms(cache) ? ensure() : step(report, `Installing Postgres ${POSTGRES_MAJOR}`, ensure);
}
