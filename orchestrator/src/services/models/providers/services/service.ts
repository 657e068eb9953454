import type { Caller } from "../asking/caller.ts";
import type { Facts } from "../asking/facts.ts";
import type { Listed } from "../asking/listing.ts";

export interface Place {
  caller: Caller;
  /** The address without its `/v1`, where a program keeps its own routes. */
  root: string;
}

/** A program that people run themselves, and that can be asked about its models. */
export interface Service {
  label: string;
  /** It runs the weights itself, so a hosted model of the same name says nothing of its limits or price. */
  local: boolean;
  /** It drops what does not fit the window, and says nothing. */
  truncates: boolean;
  /** How to get a window of this size, as the end of a sentence. */
  raise?(tokens: number): string;
  recognise(place: Place, listing: Listed[]): Promise<boolean>;
  /** What it says beyond its listing. With `load`, it may load the model to find out. */
  describe(place: Place, model: string, load: boolean): Promise<Facts>;
}

/** Reading large weights from a slow disk takes minutes. */
export const LOADING_MS = 5 * 60_000;
