import { providerApi } from "@deskhand/protocol";
import { done, type Handler, handle } from "../../../base/routes/handler.ts";
import type { Providers } from "./providers.ts";

export function providerRoutes(providers: Providers): Handler[] {
  return [
    handle(providerApi.list, () => providers.list()),
    handle(providerApi.connect, ({ body, signal, actor }) => providers.connect(body, signal, actor)),
    handle(providerApi.showModel, ({ params, query }) => providers.showModel(params.provider, query.model)),
    handle(providerApi.setModel, ({ params, body, signal }) => providers.setModel(params.provider, body, signal)),
    handle(providerApi.remove, ({ params, actor }) => providers.remove(params.provider, actor).then(done)),
  ];
}
