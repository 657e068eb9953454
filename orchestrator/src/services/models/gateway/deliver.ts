import { setTimeout as delay } from "node:timers/promises";
import type { NoticeLevel } from "@deskhand/protocol";
import { inWords } from "../../../work/turns/durations.ts";
import type { Sighting } from "../../../work/turns/witness.ts";
import { GAVE_UP, sendError, sendRefusal } from "./answers.ts";
import { causeOf, describe, type Fault } from "./faults.ts";
import type { Images } from "./fit.ts";
import { askedWaitMs, type Outage } from "./outages.ts";
import { type Result, relay, type Try } from "./relay.ts";
import type { Upstream } from "./upstream.ts";

export interface Delivery extends Pick<Try, "inference" | "response" | "signal" | "guard" | "openTally"> {
  /** Asked for each try, so that a key that is replaced meanwhile holds. */
  findUpstream(): Promise<Upstream>;
  outage: Outage;
  patienceMs: number;
  images: Images;
  /** The provider's answer is passed on only after this. */
  mayAnswer?(): Promise<void> | undefined;
  /** Records how the request stands, for its turn. */
  see(sighting: Sighting): Promise<void>;
  /** Says something in the thread, in place of what was said under that key. */
  tell(level: NoticeLevel, text: string, key: string): Promise<void>;
}

/** What follows a try. */
type Next = "done" | "again" | "refuse" | "give up";

const IMAGE_LEFT_OUT = "An image could not be shown to the model, which was given a note in its place.";

/**
 * Gets a request answered. While the provider fails in a way that may pass, the request is held and sent again, so
 * the agent sees only a slow reply. A reply that has begun cannot be sent again: the agent must ask anew, and is paced.
 */
export async function deliver(delivery: Delivery): Promise<void> {
  const { response, signal, outage, see } = delivery;
  async function onBegun(): Promise<void> {
    if (outage.since() !== undefined) await see({ state: "asked" });
    await delivery.mayAnswer?.();
  }
  if (outage.since() === undefined && !outage.isHopeless()) await see({ state: "asked" });

  while (!outage.isHopeless()) {
    if (outage.msToWait() > 0) {
      await delay(outage.msToWait(), undefined, { signal });
      continue;
    }
    const upstream = await delivery.findUpstream();
    signal.throwIfAborted();
    let next = "done" as Next;
    const onResult = async (result: Result) => {
      next = await weigh(delivery, upstream.label, result);
    };
    const result = await relay({ ...delivery, upstream, onBegun, onResult });
    if (signal.aborted) return;
    // An error in the stream has been passed on, and the agent may know what to do about it.
    if ("ending" in result || (response.headersSent && next === "refuse")) return void response.end();
    if (response.headersSent) return void response.destroy();
    if (next === "refuse") return sendRefusal(response, result.fault);
    if (next === "give up") break;
  }
  sendError(response, 400, GAVE_UP);
}

async function weigh(delivery: Delivery, label: string, result: Result): Promise<Next> {
  if ("fault" in result) return weighFault(delivery, label, result.fault);
  const { outage, images, see, tell } = delivery;
  const { ending } = result;
  const since = outage.since();
  outage.succeed();
  images.remember();
  // Every later request lacks the same images, so the thread hears only of a new one.
  if (images.leftOut() > 0) await tell("info", IMAGE_LEFT_OUT, `image:${images.leftOut()}`);
  if (since !== undefined) {
    await tell("info", `${label} was failing for ${inWords(Date.now() - since)}, and now answers.`, `outage:${since}`);
  }
  if (ending.kind === "blocked") {
    await see({ state: "refused", text: `${label} withheld the reply (${ending.reason}). Reword the request.` });
  } else if (ending.kind === "malformed") {
    await see({ state: "garbled", text: `${label} could not read the model's call of a tool (${ending.reason}).` });
  } else {
    await see({ state: ending.kind });
  }
  return "done";
}

async function weighFault(delivery: Delivery, label: string, fault: Fault): Promise<Next> {
  const { outage, patienceMs, images, see, tell } = delivery;
  const cause = causeOf(fault);
  const text = describe(label, fault);
  // Services refuse an image in all manner of words, so any refusal of the request itself is tried without them.
  const mayBeImage = cause === "image" || (fault.kind === "status" && (cause === "request" || fault.status === 413));
  if (mayBeImage && images.leaveOut()) {
    if (cause === "image") images.remember();
    return "again";
  }
  if (cause !== "passing") {
    outage.refuse();
    // The thread hears of it only if the turn ends on it: the agent may yet mend its request.
    await see({ state: "refused", text });
    return "refuse";
  }
  const { since, notBefore, givenUp } = outage.fail(askedWaitMs(fault, Date.now()));
  await see({ state: givenUp ? "given_up" : "failing", text, notBefore });
  if (givenUp) return "give up";
  await tell("warning", `${text} Deskhand keeps trying, for up to ${inWords(patienceMs)}.`, `outage:${since}`);
  return "again";
}
