import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Command } from "../../../orchestrator/src/host/programs/command.ts";

/** A command in a machine, and all that it has printed so far. */
export class Running {
  stdout = "";
  stderr = "";
  /** Its exit status, which is null after a signal. */
  readonly exited: Promise<number | null>;
  private readonly child;
  private hasExited = false;

  /** `command` forks once, as `nsenter` and `unshare` do. It gets a session of its own, and so no terminal. */
  constructor([program, ...args]: Command) {
    this.child = spawn(program, args, { detached: true, env: { PATH: process.env.PATH } });
    for (const name of ["stdout", "stderr"] as const) {
      this.child[name].setEncoding("utf8").on("data", (text: string) => {
        this[name] += text;
        this.child.emit("printed");
      });
    }
    this.exited = new Promise((resolve, reject) => {
      this.child.on("error", reject).on("close", (status) => {
        this.hasExited = true;
        this.child.emit("printed");
        resolve(status);
      });
    });
  }

  get output(): string {
    return this.stdout + this.stderr;
  }

  /** As the host numbers it. */
  get pid(): number {
    return Number.parseInt(readFileSync(`/proc/${this.child.pid}/task/${this.child.pid}/children`, "utf8"), 10);
  }

  /** Waits until it has printed this, and fails if it ends first. */
  async prints(pattern: RegExp): Promise<RegExpExecArray> {
    for (;;) {
      const match = pattern.exec(this.output);
      if (match) return match;
      if (this.hasExited) throw new Error(`It ended without printing ${pattern}:\n${this.output.slice(-6000)}`);
      await new Promise((resolve) => this.child.once("printed", resolve));
    }
  }

  type(text: string): void {
    this.child.stdin.write(text);
  }

  endInput(): void {
    this.child.stdin.end();
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    if (!this.hasExited) process.kill(this.pid, signal);
    return this.exited;
  }
}
