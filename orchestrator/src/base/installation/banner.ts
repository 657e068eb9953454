import { userInfo } from "node:os";

interface Facts {
  signInLink: string;
  port: number;
  /** The server listens on loopback alone and has no public address. */
  local: boolean;
  /** `SSH_CONNECTION`: the client's address and port, and then the server's. */
  ssh: string | undefined;
}

export function bannerOf({ signInLink, port, local, ssh }: Facts): string {
  const lines = ["", "Deskhand is running. Sign in here:", "", `  ${signInLink}`, ""];
  const [, , address, sshPort] = ssh?.split(" ") ?? [];
  if (local && address) {
    const target = `${sshPort === "22" ? "" : `-p ${sshPort} `}${userInfo().username}@${address}`;
    lines.push(
      "You are connected over SSH. On your own machine, first run:",
      "",
      `  ssh -L ${port}:127.0.0.1:${port} ${target}`,
      "",
    );
    lines.push("Any other local port works too: put it in the link.", "");
  }
  return [...lines, "Ctrl-C stops the server. Sandboxes keep their work."].join("\n");
}
