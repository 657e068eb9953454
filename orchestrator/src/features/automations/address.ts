import { automationApi, requestBounds } from "@deskhand/protocol";
import { readAll } from "@deskhand/protocol/link";
import { eq } from "drizzle-orm";
import type { Db } from "../../base/db/db.ts";
import { UserError } from "../../base/errors.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";
import type { Vault } from "../../base/vault.ts";
import { uploadOf } from "../../services/files/receive.ts";
import { MAX_WAITING } from "./decide.ts";
import { fileOf, identify } from "./delivery.ts";
import { listSkip, type QueueNeeds, queueRun } from "./queue.ts";
import { lockAutomation } from "./store.ts";
import { automations } from "./tables.ts";

export interface AddressNeeds extends QueueNeeds {
  db: Db;
  vault: Pick<Vault, "open">;
}

const REFUSED = "No automation has this address and secret. Check both, and the clock of a sender that signs the time.";
const FULL = `Refused, because ${MAX_WAITING} runs were waiting. The sender was told to try again.`;

const tooLarge = () =>
  new UserError("too_large", "A delivery holds at most 1 MB. Send less, such as a link to the rest.", { status: 413 });

/** A stranger gets the same answer whether or not there is such an automation, and leaves nothing stored. */
export function addressRoute(needs: AddressNeeds): Handler {
  const { db, transact, vault, clock } = needs;
  return handle(automationApi.deliver, async ({ params, query, request }) => {
    const body = await readAll(uploadOf(request.raw).bytes, requestBounds.publicBodyBytes, tooLarge);
    const delivery = { headers: request.headers, secret: query.secret, body };
    const [automation] = await db.select().from(automations).where(eq(automations.id, params.hook));
    const identity = automation?.secret && identify(delivery, vault.open(automation.secret));
    if (!identity) throw new UserError("bad_secret", REFUSED, { status: 401 });
    if (request.headers["x-github-event"] === "ping") return { run: null, repeated: false };

    try {
      const trigger = { trigger: "address", ...identity, file: fileOf(delivery) } as const;
      const { run, repeated } = await queueRun(needs, automation.id, trigger);
      return { run: run.id, repeated };
    } catch (error) {
      // Many senders never try again, so the page must show what was turned away.
      if (error instanceof UserError && error.code === "too_many_waiting") {
        await transact(async (unit) => {
          await lockAutomation(unit, automation.id);
          await listSkip(unit, automation.id, { trigger: "address", reason: FULL }, clock.now());
        });
      }
      throw error;
    }
  });
}
