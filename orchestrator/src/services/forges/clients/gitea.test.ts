import { expect, test } from "vitest";
import { MAX_ITEMS, type Pull } from "./client.ts";
import { createClient } from "./gitea.ts";

test.each([
  [MAX_ITEMS, []],
  [MAX_ITEMS + 1, [{ state: "pending", stalled: true }]],
])("of %i checks, none that is left unread is taken to have passed", async (total, rest) => {
  const statuses = Array(50).fill({ context: "test", status: "success" });
  const client = createClient(
    { url: "https://forge.example", token: "token" },
    {
      fetch: async () => Response.json({ statuses }, { headers: { "x-total-count": String(total) } }),
      tail: async () => "",
    },
  );
  const checks = await client.checks("team/shop", { head: "a", url: "https://forge.example/pulls/1" } as Pull);
  expect(checks.filter(({ state }) => state !== "passed")).toMatchObject(rest);
});
