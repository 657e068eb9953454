import type { Task } from "@deskhand/protocol";
import { freePort } from "../../testing/free-port.ts";
import { expect, type Machine } from "./machine.ts";

export const SIGN_IN_LINK = /http:\S+\/sign-in\?code=\S+/;

/** A machine shares the host's loopback, where the usual port may be taken. */
export async function useFreePort(machine: Machine): Promise<void> {
  machine.env.DESKHAND_PORT = `${await freePort()}`;
}

export async function finishDemo(machine: Machine): Promise<Task> {
  const task: Task = JSON.parse(await machine.run("npx deskhand demo --json"));
  expect(task).toMatchObject({ stage: "code_review", checks: [{ state: "passed" }, { state: "passed" }] });
  return task;
}

/** The demo's project allows only the preset, so a host that is not in it would hold these until they time out. */
export async function installFromPreset(machine: Machine, { id }: Task): Promise<void> {
  const line = "sudo apt-get install -y hello && hello && pip download --no-deps --dest /tmp six";
  const printed = await machine.run(`timeout 600 npx deskhand task exec ${id} -- sh -c '${line}' 2>&1`);
  expect(printed).toMatch(/Hello, world!.*Successfully downloaded six/s);
}

export async function uninstall(machine: Machine): Promise<void> {
  const { home, sandboxes } = JSON.parse(await machine.run("npx deskhand uninstall --yes --json"));
  expect(sandboxes).toBeGreaterThan(0);
  await machine.run(`test ! -e ${home}`);
}
