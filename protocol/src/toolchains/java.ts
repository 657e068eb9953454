import { mention, satisfies } from "./versions.ts";
import type { Mention } from "./wanted.ts";
import { elementsOf } from "./xml.ts";

const USUAL_JAVA = 21;
/** It still compiles for Java 6 to 8, and today's Maven plugins run on it. */
const OLDEST_FOR_MAVEN = 11;
const POM_LEVELS = [
  ...["maven.compiler.release", "release", "java.version"],
  ...["maven.compiler.target", "maven.compiler.source", "target", "source"],
];
const GRADLE_TOOLCHAIN = /(?:JavaLanguageVersion\.of|jvmToolchain)\s*\(\s*["']?(\d+)/;
const GRADLE_LEVEL = /(?:source|target)Compatibility[\s=]{1,9}(?:JavaVersion\.VERSION_|["'])?(?:1[._])?(\d+)/;

/** A level is the oldest Java that the code must run on, which a newer JDK can compile for. */
function javaFor(level: string | undefined, oldest: number): Mention[] {
  const release = Number(level && mention("java", level).range);
  return release ? [mention("java", String(Math.max(release, oldest)))] : [];
}

export function readPom(xml: string): Mention[] {
  const resolve = (value: string) => {
    const property = /^\$\{(.+)\}$/.exec(value)?.[1];
    return property ? (elementsOf(xml, property)[0] ?? "") : value;
  };
  const level = POM_LEVELS.flatMap((name) => elementsOf(xml, name).slice(0, 5))
    .map(resolve)
    .find((value) => /^(1\.)?\d\d?$/.test(value));
  return [mention("maven", ""), ...javaFor(level, OLDEST_FOR_MAVEN)];
}

export function readGradleBuild(script: string): Mention[] {
  const code = script.replace(/\/\/.*/g, "");
  const toolchain = GRADLE_TOOLCHAIN.exec(code)?.[1];
  if (toolchain) return [mention("gradle", ""), mention("java", toolchain)];
  // Gradle's own version decides which JDK compiles for an older level.
  const level = GRADLE_LEVEL.exec(code)?.[1];
  return [mention("gradle", ""), ...(Number(level) >= 17 ? javaFor(level, 17) : [])];
}

export const readWrapper =
  (tool: "maven" | "gradle") =>
  (properties: string): Mention[] => [
    mention(tool, /^[ \t]*distributionUrl.*-(\d+(?:\.\d+){1,3})-(?:bin|all)\./m.exec(properties)?.[1] ?? ""),
  ];

/** The JDK for a build that names none: the newest with long-term support that its tool runs on. */
export function javaToRun({ tool, version }: Mention): Mention {
  const isBefore = (first: string) => tool === "gradle" && /^\d/.test(version) && satisfies(version, `<${first}`);
  return { tool: "java", version: "", range: String(isBefore("7.3") ? 11 : isBefore("8.5") ? 17 : USUAL_JAVA) };
}

/** Since version 9, Gradle needs Java 17. */
export function gradleToRunOn({ range }: Mention): string {
  return Number(range) < 17 ? "8" : "*";
}
