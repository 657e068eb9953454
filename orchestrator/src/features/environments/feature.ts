import { environmentApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { type BuildsNeeds, createBuilds } from "./builds.ts";
import { type Controls, type ControlsNeeds, createControls } from "./controls.ts";
import { type FreshnessNeeds, freshness } from "./freshness.ts";
import { createRecipes, type RecipeNeeds } from "./recipe.ts";

export function environments(
  needs: RecipeNeeds & BuildsNeeds & FreshnessNeeds & ControlsNeeds,
): Feature & { controls: Controls } {
  const recipeOf = createRecipes(needs);
  const builds = createBuilds(needs, recipeOf);
  const controls = createControls(needs, recipeOf, builds);
  const routes = [
    handle(environmentApi.show, ({ params }) => controls.show(params.project)),
    handle(environmentApi.log, ({ params, query }) => controls.log(params.project, query)),
    handle(environmentApi.build, ({ params, actor }) => controls.build(params.project, actor)),
    handle(environmentApi.drop, ({ params, actor }) => controls.drop(params.project, actor)),
  ];
  return { routes, jobs: [builds.job, ...freshness(needs, recipeOf, builds)], close: builds.close, controls };
}
