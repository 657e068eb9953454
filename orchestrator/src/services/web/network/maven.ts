import { join } from "node:path";
import { elementsOf } from "@deskhand/protocol/toolchains";
import { readToolSettings } from "../../../host/programs/files.ts";
import { type ToolRegistry, type ToolSettings, withoutCredentials } from "./tool-registry.ts";

interface Entry {
  id: string;
  url: string;
  mirrorOf: string;
}

/** Each value stays as XML has it. An entry with no web address is left out. */
function entriesOf(xml: string, kind: string): Entry[] {
  return elementsOf(xml, kind).flatMap((entry) => {
    const value = (name: string) => (elementsOf(entry, name)[0] ?? "").replace(/[<>]/g, "");
    const url = withoutCredentials(value("url"));
    return url && value("blocked") !== "true" ? { id: value("id"), url, mirrorOf: value("mirrorOf") } : [];
  });
}

function activeProfiles(xml: string): string {
  const named = elementsOf(xml, "activeProfile");
  const isActive = (profile: string) =>
    elementsOf(profile, "activeByDefault")[0] === "true" || elementsOf(profile, "id").some((id) => named.includes(id));
  return elementsOf(xml, "profile").filter(isActive).join("");
}

function standsForCentral({ mirrorOf }: Entry): boolean {
  const patterns = mirrorOf.split(",").map((each) => each.trim());
  return !patterns.includes("!central") && patterns.some((each) => ["*", "external:*", "central"].includes(each));
}

const element = (name: string, ...contents: string[]) => `<${name}>${contents.join("")}</${name}>`;

function write(list: string, kind: string, entries: Entry[]): string {
  const fields = (entry: Entry) => Object.entries(entry).map(([name, value]) => value && element(name, value));
  return element(list, ...entries.map((entry) => element(kind, ...fields(entry))));
}

/** Gradle has no setting for a mirror, so this changes each `mavenCentral()` as it is declared. */
const gradleScript = (url: string) => `def mirror = { repositories ->
  repositories.withType(MavenArtifactRepository).configureEach { repository ->
    if (repository.name.startsWith('MavenRepo')) {
      repository.url = '${url.replace(/['\\]/g, "\\$&")}'
      repository.allowInsecureProtocol = true
    }
  }
}
beforeSettings { settings ->
  mirror(settings.pluginManagement.repositories)
  mirror(settings.dependencyResolutionManagement.repositories)
}
allprojects { project ->
  mirror(project.buildscript.repositories)
  mirror(project.repositories)
}
`;

export const maven: ToolRegistry = {
  name: "Maven and Gradle",
  serves: ["maven", "gradle"],
  packages: ["maven"],

  async settings({ HOME: home = "/", MAVEN_HOME: installed }, etc): Promise<ToolSettings> {
    const global = installed ? join(installed, "conf/settings.xml") : join(etc, "maven/settings.xml");
    const xml = (await Promise.all([join(home, ".m2/settings.xml"), global].map(readToolSettings))).join("\n");
    const mirrors = entriesOf(xml, "mirror");
    const profiles = activeProfiles(xml);
    const [repositories, plugins] = [entriesOf(profiles, "repository"), entriesOf(profiles, "pluginRepository")];
    const central = mirrors.find(standsForCentral) ?? repositories.find(({ id }) => id === "central");
    const urls = [...mirrors, ...repositories, ...plugins].map(({ url }) => url);
    const profile = element(
      "profile",
      element("id", "deskhand"),
      write("repositories", "repository", repositories),
      write("pluginRepositories", "pluginRepository", plugins),
    );
    const settings = element(
      "settings",
      write("mirrors", "mirror", mirrors),
      element("profiles", profile),
      element("activeProfiles", element("activeProfile", "deskhand")),
    );
    return {
      urls,
      usesDefault: !central,
      variables: central ? { MVNW_REPOURL: central.url.replace(/\/$/, "") } : {},
      homeFiles: {
        ...(urls.length > 0 && { ".m2/settings.xml": settings }),
        ...(central && { ".gradle/init.d/deskhand.gradle": gradleScript(central.url) }),
      },
    };
  },

  /** Offline, it says where it would have looked. */
  async askDefaults({ run }) {
    const bare = ["--settings", "none.xml", "--global-settings", "none.xml", "-Dmaven.repo.local=none"];
    const said = await run(["mvn", "--offline", "--batch-mode", ...bare, "a:b:1:c"], { "none.xml": "<settings/>" });
    return /central \((http[^\s,)]+)/.exec(said)?.slice(1) ?? [];
  },
};
