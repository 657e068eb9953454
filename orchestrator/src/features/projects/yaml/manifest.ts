import type { AutomationSettings, ProjectSettings, YamlRemark } from "@deskhand/protocol";
import type { Place } from "./field.ts";

export const API_VERSION = "helix.ml/v1alpha1";
export const KIND = "Project";

export interface ManifestRepository {
  url: string;
  baseBranch: string | undefined;
  primary: boolean;
  place: Place;
}

export interface ManifestTask {
  title: string;
  prompt: string;
  skipPlan: boolean;
}

export interface ManifestAutomation {
  name: string;
  settings: AutomationSettings;
  place: Place;
}

/** Only the settings that the file names. */
export type ManifestSettings = Partial<Omit<ProjectSettings, Nested>> & {
  [Key in Nested]?: Partial<ProjectSettings[Key]>;
};
type Nested = "wipLimits" | "secondOpinion";

/** What a project's YAML asks for. */
export interface Manifest {
  name: string;
  settings: ManifestSettings;
  /** `undefined` when the file says nothing of repositories. */
  repositories: ManifestRepository[] | undefined;
  startup: string | null;
  setup: string | null;
  tasks: ManifestTask[];
  /** `undefined` when the file says nothing of them. */
  automations: ManifestAutomation[] | undefined;
  /** Where the keys are that only the server's state can find fault with. */
  places: { spec: Place; provider?: Place; startup?: Place; setup?: Place };
  warnings: YamlRemark[];
}
