import type { Address } from "./asking/address.ts";
import type { Answer, Caller } from "./asking/caller.ts";
import { isForChat, type Listed, readListing } from "./asking/listing.ts";
import { rankModels } from "./ranking.ts";

/** What an address says of itself before any model is asked. */
export interface Survey extends Pick<Address, "azure"> {
  /** The one that gave a listing, or else all where the API may be. */
  bases: Address["bases"];
  listing: Listed[] | undefined;
  /** Those that can hold a conversation, best default first. */
  models: string[];
  /** What came in place of a listing. */
  failures: Answer[];
}

export function emptySurvey({ bases, azure }: Address): Survey {
  return { bases, azure, listing: undefined, models: [], failures: [] };
}

export async function surveyAddress(caller: Caller, address: Address): Promise<Survey> {
  const survey = emptySurvey(address);
  for (const base of address.bases) {
    const answer = await caller.ask(base + caller.kind.listPath);
    const listed = answer.status === 200 ? readListing(answer.json) : undefined;
    if (listed) {
      // Azure lists what could be deployed, and not what is.
      const listing = address.azure ? [] : listed;
      return { ...survey, bases: [base], listing, models: rankModels(listing.filter(isForChat)), failures: [] };
    }
    survey.failures.push(answer);
  }
  return survey;
}
