import { APPARMOR_PROFILE, type HostConfinement } from "../runtime/docker/confinement.ts";

export const LOAD_APPARMOR = `copy Deskhand's file desktop-image/apparmor/${APPARMOR_PROFILE} to /etc/apparmor.d, and run \`apparmor_parser -r /etc/apparmor.d/${APPARMOR_PROFILE}\``;

/** What to do about a probe's failure. */
export function remedyFor(failure: string, host: HostConfinement, hasAppArmor: boolean): string {
  return `${mend(failure, host, hasAppArmor)} Then run \`deskhand doctor\`, and start Deskhand again.`;
}

function mend(failure: string, { ociRuntime, appArmor, seLinux }: HostConfinement, hasAppArmor: boolean): string {
  if (/timeout: sending signal/.test(failure)) return "It took too long, so wait until the engine's host is less busy.";
  // A security module's refusal names these devices too.
  if (/\/dev\/(fuse|net\/tun).*no such/i.test(failure)) return "On the engine's host, run `modprobe -a fuse tun`.";
  // This is how the kernel says that the limit on user namespaces is reached.
  if (/unshare.*No space left/is.test(failure)) {
    return "On the engine's host, run `sysctl user.max_user_namespaces=15000`.";
  }
  if (ociRuntime) return `The OCI runtime ${ociRuntime} may not allow it. To have Docker, unset DESKHAND_OCI_RUNTIME.`;
  if (appArmor) {
    return `On the engine's host, look for denials of ${APPARMOR_PROFILE} in \`journalctl -k\`, or unload it with \`apparmor_parser -R /etc/apparmor.d/${APPARMOR_PROFILE}\`.`;
  }
  if (hasAppArmor) {
    return `AppArmor may be refusing user namespaces, as on Ubuntu 24.04. On the engine's host, ${LOAD_APPARMOR}; or else run \`sysctl kernel.apparmor_restrict_unprivileged_userns=0\`.`;
  }
  if (seLinux) return "On the engine's host, look for SELinux's denials with `ausearch -m avc -ts recent`.";
  return "On the engine's host, allow user namespaces: `sysctl user.max_user_namespaces` must be above 0, and `kernel.unprivileged_userns_clone`, where there is one, must be 1.";
}
