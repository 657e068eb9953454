import type { Credential } from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { UserError } from "../../base/errors.ts";
import { readText } from "./input.ts";

export interface CredentialOptions {
  tokenFile?: string;
  username?: string;
  sshKeyFile?: string;
}

/** Secrets come from files, because other users of a machine can read a command's arguments. */
export function withCredentialOptions(command: Command): Command {
  return command
    .option("--token-file <file>", "an access token for HTTPS; - reads standard input")
    .option("--username <name>", "the user that the token belongs to, where the host needs one")
    .addOption(
      new Option("--ssh-key-file <file>", "a private key for SSH; - reads standard input").conflicts("tokenFile"),
    );
}

export async function readCredential(options: CredentialOptions): Promise<Credential | undefined> {
  const { tokenFile, username, sshKeyFile } = options;
  if (username && !tokenFile) throw new UserError("usage", "--username goes with --token-file.");
  if (tokenFile) return { kind: "token", token: await readSecret(tokenFile), username };
  if (sshKeyFile) return { kind: "ssh", privateKey: `${await readSecret(sshKeyFile)}\n` };
  return undefined;
}

export async function readSecret(file: string): Promise<string> {
  const secret = (await readText(file)).trim();
  if (!secret) throw new UserError("empty_secret", `${file === "-" ? "Standard input" : file} is empty.`);
  return secret;
}
