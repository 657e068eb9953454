import { messageOf, UserError } from "../../base/errors.ts";
import { findProgram, run } from "./command.ts";
import { asRoot, requestRoot } from "./privileges.ts";
import { type Report, step } from "./progress.ts";

/** Installs without letting a package start a system service, now or at the next boot. */
const INSTALL = `set -e
export DEBIAN_FRONTEND=noninteractive
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
  trap 'rm -f $policy' EXIT
  trap 'exit 1' HUP INT TERM
  printf '#!/bin/sh\\nexit 101\\n' > $policy
  chmod 755 $policy
fi
new=
for unit in docker.service docker.socket containerd.service ssh.service ssh.socket pgbouncer.service; do
  [ -e /lib/systemd/system/$unit ] || new="$new $unit"
done
# One unreachable third-party source must not stop the install.
apt-get update -qq || true
apt-get install -qq --yes --no-install-recommends -o DPkg::Lock::Timeout=600 "$@"
for unit in $new; do systemctl disable $unit 2> /dev/null || true; done`;

export function hasApt(): boolean {
  return process.platform === "linux" && findProgram("apt-get") !== undefined;
}

/** Of a table from program to Debian package, the packages whose programs are not here. */
export function missingPackages(needs: Record<string, string>): string[] {
  return Object.entries(needs).flatMap(([program, name]) => (findProgram(program) ? [] : [name]));
}

export async function installPackages(packages: string[], report: Report): Promise<void> {
  if (packages.length === 0) return;
  const names = packages.join(", ");
  if (!hasApt()) throw new UserError("packages_missing", `Install these with your package manager: ${names}.`);
  await requestRoot([], packages);
  const command = await asRoot(`install ${names}`, ["flock", "/etc/apt", "sh", "-c", INSTALL, "sh", ...packages]);
  await step(report, `Installing ${names}`, (onOutput) => run(command, { onOutput })).catch((error: unknown) => {
    throw new UserError("packages_failed", `apt could not install ${names}.\n${messageOf(error)}`);
  });
}
