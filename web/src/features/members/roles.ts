import type { Role } from "@deskhand/protocol";

export const roles: Record<Role, { label: string; about: string }> = {
  viewer: { label: "Viewer", about: "Reads, watches and comments." },
  member: { label: "Member", about: "Also starts and steers tasks, takes control, approves and merges." },
  maintainer: { label: "Maintainer", about: "Also changes settings, secrets and members, and makes view-only links." },
};
