import { type Channel, type NewChannel, notificationApi, type Subject } from "@deskhand/protocol";
import { and, eq } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "../../base/durations.ts";
import { conflict, notFound, UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { newId } from "../../base/ids.ts";
import { done, type Handler, handle } from "../../base/routes/handler.ts";
import { record } from "../../work/audit/record.ts";
import { personOf } from "../../work/people/allowed.ts";
import { findUser } from "../../work/people/queries.ts";
import { sessions } from "../../work/sessions/tables.ts";
import type { Relay } from "../outgoing/feature.ts";
import { NO_MAIL, pushKeys, type Target, targetOf } from "./carriers.ts";
import type { Item } from "./compose.ts";
import { type SendNeeds, sendMessage } from "./send.ts";
import { type ChannelRow, channels } from "./tables.ts";

export interface RoutesNeeds extends SendNeeds {
  transact: Transact;
  relay: Relay;
}

const MOST_EACH = 20;
/** Nobody verifies a mail address, so tests must not be a way to flood one. */
const TESTS = { most: 20, minutes: 10 };
const TEST: Item = {
  ...{ label: "Test", title: "Notifications reach you here", text: "You asked Deskhand to send this.", place: "" },
  ...{ path: "/needs", tag: "test" },
};

function present({ id, kind, name, needs, finished, problem, createdAt }: ChannelRow): Channel {
  return { id, kind, name, needs, finished, problem, createdAt: createdAt.toISOString() };
}

/** Counts a person's test, and refuses one too many. */
function createTestCounter(): (userId: string) => void {
  const counts = new LRUCache<string, number>({ max: 10_000, ttl: TESTS.minutes * MINUTE_MS, noUpdateTTL: true });
  return (userId) => {
    const count = counts.get(userId) ?? 0;
    if (count < TESTS.most) return void counts.set(userId, count + 1);
    const retryAfter = Math.ceil(counts.getRemainingTTL(userId) / 1000);
    const message = `A person may send ${TESTS.most} tests in ${TESTS.minutes} minutes. Try again later.`;
    throw new UserError("too_many_tests", message, { status: 429, details: { retryAfter } });
  };
}

export function notificationRoutes(needs: RoutesNeeds, sendSoon: () => void): Handler[] {
  const { db, bus, transact, vault, poster, relay, settings } = needs;
  const countTest = createTestCounter();
  const listOf = (userId: string) =>
    db.select().from(channels).where(eq(channels.userId, userId)).orderBy(channels.createdAt);
  const changed = (userId: string) => bus.publish({ type: "changed", topic: "notifications", id: userId });
  const findSession = async (id: string) => (await db.select().from(sessions).where(eq(sessions.id, id)))[0];

  async function find(subject: Subject, id: string): Promise<ChannelRow> {
    const [channel] = await db
      .select()
      .from(channels)
      .where(and(eq(channels.id, id), eq(channels.userId, personOf(subject).id)));
    if (!channel) throw notFound("channel", id);
    return channel;
  }

  /** Refuses what nothing could be sent to. Only the host of an address is shown, since the rest is a secret. */
  async function nameOf({ kind, address }: NewChannel): Promise<string> {
    if (kind !== "mail") return (await poster.check(address)).host;
    if (!settings.mail) throw conflict("no_mail_server", NO_MAIL);
    return address;
  }

  return [
    handle(notificationApi.show, async ({ subject, sessionId = null }) => ({
      sessionId,
      channels: (await listOf(personOf(subject).id)).map(present),
      pushKey: pushKeys(vault).publicKey,
      canMail: settings.mail !== undefined,
      email: (await findUser(db, personOf(subject).id)).email,
    })),

    handle(notificationApi.add, async ({ subject, actor, sessionId, body, request }) => {
      const userId = personOf(subject).id;
      const { kind, address, finished } = body;
      const place = await nameOf(body);
      const push = body.kind === "push" ? body : undefined;
      const session = push && sessionId ? await findSession(sessionId) : undefined;
      const target: Target = { address, keys: push?.keys };
      const values = {
        ...{ id: newId(), userId, kind, name: session?.device ?? place, needs: body.needs, finished },
        ...{ sealedTarget: vault.seal(JSON.stringify(target)), origin: `http://${request.host}` },
        sessionId: session?.id,
      };
      const channel = await relay.subscribe(async () => {
        const others = await listOf(userId);
        const same = others.find((other) => targetOf(vault, other).address === address);
        if (same && !session) throw conflict("channel_exists", "You are notified there already.");
        if (same) {
          // The browser has signed in again.
          await db.update(channels).set({ sessionId }).where(eq(channels.id, same.id));
          return same;
        }
        if (others.length >= MOST_EACH) {
          throw conflict("too_many_channels", `A person is notified in at most ${MOST_EACH} places. Remove one first.`);
        }
        return transact(async (unit) => {
          await record(unit, "notification.add", `Asked to be notified by ${kind}, at ${place}.`);
          return (await unit.tx.insert(channels).values(values).returning())[0] as ChannelRow;
        }, actor);
      });
      changed(userId);
      return present(channel);
    }),

    handle(notificationApi.change, async ({ subject, params, body }) => {
      const channel = await find(subject, params.channel);
      const choice = { needs: body.needs ?? channel.needs, finished: body.finished ?? channel.finished };
      await db.update(channels).set(choice).where(eq(channels.id, channel.id));
      changed(channel.userId);
      return present({ ...channel, ...choice });
    }),

    handle(notificationApi.test, async ({ subject, params }) => {
      const channel = await find(subject, params.channel);
      countTest(channel.userId);
      const problem = await sendMessage(needs, channel, [TEST]);
      if (problem) throw new UserError("not_delivered", problem, { status: 502 });
      // What had failed need not wait out its delay.
      sendSoon();
      return done();
    }),

    handle(notificationApi.remove, async ({ subject, params }) => {
      const { id, userId } = await find(subject, params.channel);
      await db.delete(channels).where(eq(channels.id, id));
      changed(userId);
      return done();
    }),
  ];
}
