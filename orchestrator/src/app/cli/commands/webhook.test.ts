import { type Route, webhookApi } from "@deskhand/protocol";
import { Command } from "commander";
import { expect, test } from "vitest";
import type { Context } from "../console/context.ts";
import { addWebhook } from "./webhook.ts";

test("the list names each webhook's project, events and state", async () => {
  const webhooks = [
    { id: "w1", url: "https://a.test", projectId: "p1", events: ["turn.ended"] },
    { id: "w2", url: "https://b.test", projectId: "p2", paused: "The role is gone." },
    { id: "w3", url: "https://c.test", projectId: null },
  ];
  const printed: string[] = [];
  const context = {
    server: () => ({
      call: async (route: Route) => (route === webhookApi.list ? webhooks : [{ id: "p1", name: "shop" }]),
    }),
    output: { result: (_: unknown, describe: () => string) => printed.push(...describe().split("\n")) },
  };
  const program = new Command();
  addWebhook(program, context as unknown as Context);
  await program.parseAsync(["webhook", "list"], { from: "user" });
  expect(printed).toEqual([
    "ID  ADDRESS         PROJECT  EVENTS      STATE",
    "w1  https://a.test  shop     turn.ended  Active",
    "w2  https://b.test  p2       all         Paused. The role is gone.",
    "w3  https://c.test  all      all         Active",
  ]);
});
