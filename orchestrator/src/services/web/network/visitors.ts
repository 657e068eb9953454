import type { Destination } from "../../../base/egress/address.ts";
import { labelOf } from "./allowlist.ts";
import { judge, type Policy } from "./policy.ts";
import { Refusal, type Why } from "./refusal.ts";

/** One request or tunnel, from its arrival at the gate to its end. */
export class Visitor {
  state: "new" | "held" | "passed" = "new";
  readonly host: string;
  /** Resolves with the policy that let it pass, or with nothing once it is refused. */
  readonly decided: Promise<Policy | undefined>;
  private readonly refusal = new AbortController();
  private decide: (policy?: Policy) => void = () => {};

  constructor(
    readonly taskId: string,
    readonly projectId: string,
    readonly destination: Destination,
  ) {
    this.host = labelOf(destination);
    this.decided = new Promise((resolve) => {
      this.decide = resolve;
    });
  }

  /** Aborts with a `Refusal`, before it has passed or after. */
  get refused(): AbortSignal {
    return this.refusal.signal;
  }

  refuse(why: Why): void {
    this.refusal.abort(new Refusal(why, this.destination));
    this.decide();
  }

  follow(policy: Policy): void {
    const verdict = judge(policy, this.destination);
    if (verdict.do === "pass") {
      this.state = "passed";
      this.decide(policy);
    } else if (this.state === "passed") this.refuse("revoked");
    else if (verdict.do === "refuse") this.refuse(verdict.why);
    else this.state = "held";
  }
}

/** Who is at the gate, by task. */
export class Visitors {
  private readonly byTask = new Map<string, Set<Visitor>>();

  add(visitor: Visitor): void {
    this.byTask.set(visitor.taskId, (this.byTask.get(visitor.taskId) ?? new Set()).add(visitor));
  }

  delete(visitor: Visitor): void {
    const others = this.byTask.get(visitor.taskId);
    if (others?.delete(visitor) && others.size === 0) this.byTask.delete(visitor.taskId);
  }

  of(taskId: string): Visitor[] {
    return [...(this.byTask.get(taskId) ?? [])];
  }

  held(taskId: string): Visitor[] {
    return this.of(taskId).filter(({ state, refused }) => state === "held" && !refused.aborted);
  }

  /** Of one project, or of all. */
  tasksOf(projectId?: string): string[] {
    return [...this.byTask.keys()].filter((taskId) => !projectId || this.of(taskId)[0]?.projectId === projectId);
  }
}
