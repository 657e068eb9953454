import {
  type Client,
  createClient,
  invitationApi,
  memberApi,
  type Person,
  type Role,
  tokenApi,
  userApi,
} from "@deskhand/protocol";
import type { Page } from "@playwright/test";
import type { TestServer } from "./server.ts";

export interface TestPerson extends Person {
  /** A named token with all that the person has. */
  token: string;
  api: Client;
  /** The `Cookie` header of a new session. */
  cookie(): Promise<string>;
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
  async function cookie(): Promise<string> {
    const { url } = await server.api.call(userApi.invite, { user: person.id, body: {} });
    const body = { code: new URL(url).hash.slice(1) };
    const { headers } = await createClient({ url: server.url }).fetch(invitationApi.accept, { body });
    return headers.get("set-cookie")?.split(";")[0] ?? "";
  }
  return {
    ...person,
    token,
    api: createClient({ url: server.url, token }),
    cookie,
    async signIn(page) {
      const [name = "", value = ""] = (await cookie()).split("=");
      await page.context().addCookies([{ name, value, url: server.url, httpOnly: true }]);
      await page.goto(server.url);
    },
  };
}
