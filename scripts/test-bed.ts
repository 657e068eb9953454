import { messageOf } from "../orchestrator/src/base/errors.ts";
import { readSettings } from "../orchestrator/src/base/settings/settings.ts";
import { ensurePostgresPrograms } from "../orchestrator/src/host/postgres/programs.ts";
import { installPackages, missingPackages } from "../orchestrator/src/host/programs/system-packages.ts";
import { prepare } from "../orchestrator/src/host/setup/prepare.ts";
import { Exit } from "./run.js";

/** The programs that tests and benchmarks run, and their Debian packages. */
const PROGRAMS = {
  chromium: "chromium",
  sshd: "openssh-server",
  "git-lfs": "git-lfs",
  python3: "python3",
  sqlite3: "sqlite3",
  unzip: "unzip",
  ffmpeg: "ffmpeg",
  tesseract: "tesseract-ocr",
};

/** Readies the system packages, Postgres, the engine and the image, holds them for the work, and exits as it says. */
export async function onTestBed(work: () => Promise<number>): Promise<void> {
  try {
    const options = { ...readSettings(process.env), report: console.error };
    await installPackages(missingPackages(PROGRAMS), options.report);
    await ensurePostgresPrograms(options.cache, options.report);
    const { release } = await prepare(options);
    process.exitCode = await work().finally(release);
  } catch (error) {
    if (!(error instanceof Exit)) console.error(messageOf(error));
    process.exitCode = error instanceof Exit ? error.status : 1;
  }
}
