import { allOf } from "@deskhand/protocol/link";
import pLimit from "p-limit";

const AT_ONCE = 4;

/** Works through the items a few at a time. After a failure it starts no more, and waits for those under way. */
export async function inParallel<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  const limit = pLimit(AT_ONCE);
  let hasFailed = false;
  const noting = (error: unknown) => {
    hasFailed = true;
    throw error;
  };
  await allOf(items.map((item) => limit(() => hasFailed || work(item).catch(noting))));
}
