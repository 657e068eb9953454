import { systemNetwork } from "../../base/egress/network.ts";
import type { Egress } from "../../services/integrations/fetch.ts";
import type { Feature } from "../../work/feature.ts";
import { type FlowNeeds, flowRoutes } from "./flow.ts";
import { settingsRoutes } from "./settings.ts";

/** Single sign-on, with one OpenID Connect provider. */
export function signOn(needs: Omit<FlowNeeds, "egress"> & Pick<Egress, "settings">): Feature {
  const all = { ...needs, egress: { settings: needs.settings, network: systemNetwork } };
  return { routes: [...settingsRoutes(all), ...flowRoutes(all)] };
}
