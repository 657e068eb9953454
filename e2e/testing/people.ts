import { type Client, createClient, memberApi, type Person, type Role, tokenApi } from "@deskhand/protocol";
import type { Page } from "@playwright/test";
import type { TestServer } from "./server.ts";

export interface TestPerson extends Person {
  /** A named token with all that the person has. */
  token: string;
  api: Client;
  /** Signs the page's browser in as them, and opens the first page. */
  signIn(page: Page): Promise<void>;
}

/** `roles` is by a project's id or name. Use a server of the test's own: people make the pages a team's. */
export async function addPerson(
  server: TestServer,
  name: string,
  roles: Record<string, Role> = {},
  { admin = false } = {},
): Promise<TestPerson> {
  const person = await server.api.call(memberApi.addPerson, { body: { name, admin } });
  for (const [project, role] of Object.entries(roles))
    await server.api.call(memberApi.set, { project, person: person.id, body: { role } });
  const { secret: token } = await server.api.call(tokenApi.create, { body: { name: "tests", user: person.id } });
  return {
    ...person,
    token,
    api: createClient({ url: server.url, token }),
    async signIn(page) {
      await page
        .context()
        .addCookies([{ name: `deskhand_${server.installationId}_view`, value: token, url: server.url }]);
      await page.goto(server.url);
    },
  };
}
