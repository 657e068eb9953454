import { posix } from "node:path";
import { type Finder, inBoth, once } from "../reading/findings.ts";
import type { Folder } from "../reading/tree.ts";
import { at, textsOf } from "../reading/values.ts";

// Compiling the tests only fills a cache, so a base branch that does not compile still gets its environment.

export const go: Finder = (folder) => {
  if (!folder.has("go.mod")) return;
  // Go refuses to work in a module that the workspace above it does not list.
  const root = [folder, ...folder.parents].find((each) => each.has("go.work"));
  const listed = root?.text("go.work").split(/[\s"]+/) ?? [];
  const isListed = listed.some(
    (word) => word && posix.join("/", root?.path ?? "", word, "/") === posix.join("/", folder.path, "/"),
  );
  const program = root && !isListed ? "GOWORK=off go" : "go";
  const download = folder.has("vendor/modules.txt") ? [] : [`${program} mod download`];
  const setup = [...download, `${program} test -exec true ./... || true`];
  const checks = { vet: `${program} vet ./...`, test: `${program} test ./...` };
  return { steps: [{ folder, file: "go.mod", setup, startup: download, checks }] };
};

export const cargo: Finder = (folder) => {
  if (!folder.has("Cargo.toml")) return;
  const isExcluded = (root: Folder) =>
    textsOf(at(root.toml("Cargo.toml"), "workspace", "exclude")).some(
      (path) => posix.join(root.path, path) === folder.path,
    );
  const isPart = folder.parents.some((parent) => parent.has("Cargo.toml") && !isExcluded(parent));
  if (isPart && !folder.has("Cargo.lock")) return;
  const file = folder.has("Cargo.lock") ? "Cargo.lock" : "Cargo.toml";
  const setup = ["cargo fetch", "cargo test --workspace --no-run || true"];
  return { steps: [{ folder, file, setup, startup: ["cargo fetch"], checks: { test: "cargo test --workspace" } }] };
};

/** The project's own wrapper, if all of it is committed. */
function mavenOf(folder: Folder): string {
  const needs = ".mvn/wrapper/maven-wrapper.properties";
  if (!folder.has("mvnw")) return "mvn";
  if (folder.has(needs)) return folder.isExecutable("mvnw") ? "./mvnw" : "bash mvnw";
  folder.unused("mvnw", "The wrapper", `${needs} is not committed.`);
  return "mvn";
}

export const maven: Finder = (folder) => {
  if (!folder.has("pom.xml") || folder.parents.some((parent) => parent.has("pom.xml"))) return;
  const program = mavenOf(folder);
  const lines = [
    "# Maven fetches its test runner only when it has test classes, so this selects them all, and none of their methods.",
    once(
      "~/.m2",
      `${program} --batch-mode test '-Dtest=*#noSuchTest' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.failure.ignore`,
    ),
  ];
  const checks = { test: `${program} --batch-mode test` };
  return { steps: [{ folder, file: "pom.xml", ...inBoth(lines), checks, inputs: ["*pom.xml", ".mvn"] }] };
};

const GRADLE_FILES = ["settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle"];
const NO_TESTS =
  'allprojects { tasks.withType(Test).configureEach { filter.includeTestsMatching "noSuchTest"; filter.failOnNoMatchingTests = false } }';

export const gradle: Finder = (folder) => {
  const file = GRADLE_FILES.find(folder.has);
  if (!file || folder.parents.some((parent) => GRADLE_FILES.some(parent.has))) return;
  if (folder.has("pom.xml")) return void folder.unused(file, "The Gradle build", "The project is built with Maven.");
  if (/(^|\/)android$/.test(folder.path))
    return void folder.unused(file, "The Gradle build", "It needs Android's SDK.");
  if (folder.has("gradlew")) {
    folder.unused(
      "gradlew",
      "The wrapper",
      "It downloads from a host that is not a registry. Its version is installed as gradle.",
    );
  }
  const lines = [
    "# Gradle fetches what the tests run with only when it runs them, so this runs them with none selected.",
    `echo '${NO_TESTS}' > /tmp/no-tests.gradle`,
    once("~/.gradle", `gradle --no-daemon --console=plain --init-script /tmp/no-tests.gradle test`),
  ];
  const inputs = ["*.gradle", "*.gradle.kts", "*gradle*.properties", "*.versions.toml"];
  const checks = { test: "gradle --no-daemon --console=plain test" };
  return { steps: [{ folder, file, ...inBoth(lines), inputs, checks }] };
};
