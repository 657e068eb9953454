import { APPARMOR_PROFILE } from "../runtime/docker/confinement.ts";
import { checkOciRuntime, chooseProfile, type ProfileOptions } from "../setup/profile.ts";
import { LOAD_APPARMOR } from "../setup/profile-remedy.ts";
import { type Check, explain, passing } from "./check.ts";

/** Starts a real container inside a sandbox. `strict` is no failure: tasks run under either profile. */
export async function checkProfile(options: Omit<ProfileOptions, "report" | "afresh">): Promise<Check[]> {
  const { info, ociRuntime } = options;
  try {
    checkOciRuntime(info, ociRuntime);
  } catch (error) {
    return [explain("OCI runtime", error)];
  }
  const { profile, host } = await chooseProfile({ ...options, report: () => {}, afresh: true });
  const checks = ociRuntime ? [passing("OCI runtime", ociRuntime)] : [];
  if (profile.name === "strict") {
    const detail = `strict: sandboxes cannot run Docker. ${profile.reason}`;
    return [...checks, { ...passing("profile", detail), remedy: profile.remedy ?? null }];
  }
  checks.push(passing("profile", "nested: a real container ran inside a sandbox just now"));
  if (host.appArmor) checks.push(passing("AppArmor", `Sandboxes run under ${APPARMOR_PROFILE}`));
  else if (info.hasAppArmor) {
    const remedy = `To use Deskhand's profile, on the engine's host, ${LOAD_APPARMOR}.`;
    checks.push({ ...passing("AppArmor", "Nested sandboxes run under no AppArmor profile"), remedy });
  }
  if (host.seLinux) {
    const remedy =
      "To keep SELinux's confinement in place of Docker, choose `strict` in a project's Settings → Sandbox.";
    checks.push({ ...passing("SELinux", "Nested sandboxes are not confined by SELinux"), remedy });
  }
  return checks;
}
