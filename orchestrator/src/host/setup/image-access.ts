import { hostname } from "node:os";
import { rootCertificates } from "node:tls";
import { stringify } from "yaml";
import { canonicalHost, isLoopback } from "../../base/egress/address.ts";
import { extraCertificates } from "../../base/egress/certificates.ts";
import type { ProxySettings } from "../../base/egress/proxy.ts";
import { readSettings } from "../../base/settings/settings.ts";
import { findDebian, readAptOptions, readAptSources } from "../programs/apt.ts";
import { CONDA_CHANNEL, type CondaSettings, readCondaSettings } from "../programs/condarc.ts";
import { readToolSettings } from "../programs/files.ts";
import type { EngineInfo } from "../runtime/docker/engine-info.ts";
import type { Build } from "../runtime/docker/images.ts";
import { dockerProxy } from "./engine-address.ts";

/** Where both Dockerfiles copy their context. */
const RECIPE = "/tmp/recipe";
const AUTHORITIES = "authorities.pem";
/** Debian's, and Fedora's. */
const SYSTEM_AUTHORITIES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];

/** How this machine's own tools reach their packages. */
export interface MachineAccess {
  /** Docker's settings say what a container should use, so they come before a tool's own, and those before `general`. */
  proxies: { docker?: ProxySettings; general: ProxySettings };
  apt: { main?: string; security?: string; options: string[] };
  conda: CondaSettings;
  authorities: string;
}

/** What a stage's build needs to reach the same. */
export interface StageAccess extends Required<Pick<Build, "network" | "args">> {
  /** To add to the context, by name. */
  files: Record<string, string>;
}

export async function readMachineAccess(dockerHost: string, env: NodeJS.ProcessEnv): Promise<MachineAccess> {
  const [sources, options, conda] = await Promise.all([
    readAptSources("/etc"),
    // A machine with no apt has none.
    readAptOptions().catch(() => []),
    readCondaSettings(env, "/etc"),
  ]);
  const named = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE, env.CURL_CA_BUNDLE, env.REQUESTS_CA_BUNDLE, conda.verify];
  const files = [...named, aptValue(options, "https::CaInfo"), ...SYSTEM_AUTHORITIES];
  const extra = extraCertificates(await Promise.all(files.map((file) => readToolSettings(file ?? ""))));
  return {
    proxies: { docker: dockerProxy(dockerHost, env), general: readSettings(env).proxy },
    apt: { ...(await findDebian("/etc", sources)), options },
    conda,
    authorities: [...rootCertificates, extra].join("\n"),
  };
}

/**
 * The image keeps the system's context in a lower layer, so that holds no secret. Proxies go as the build arguments that
 * Docker leaves out of an image's history, and conda's token goes only to a stage that is thrown away.
 */
export function accessFor(
  { proxies, apt, conda, authorities }: MachineAccess,
  engine: Pick<EngineInfo, "name" | "securityOptions">,
): Record<"system" | "programs", StageAccess> {
  // Docker Desktop's engine, a remote one, and one in a user namespace cannot lend a build this machine's network.
  const isHere = engine.name === hostname() && !engine.securityOptions.some((each) => /rootless|userns/.test(each));
  const reachable = (address: string | undefined): string | undefined => {
    const host = canonicalHost(URL.parse(address ?? "")?.hostname ?? "");
    return host && (isHere || !isLoopback(host)) ? address : undefined;
  };
  const stage = (own: CondaSettings["proxy"], files: StageAccess["files"]): StageAccess => {
    const proxy = (scheme: "http" | "https") =>
      [proxies.docker?.[scheme], own[scheme], proxies.general[scheme]].map(withScheme).find(reachable);
    const none = proxies.docker?.none ?? proxies.general.none;
    const set = Object.entries({ http_proxy: proxy("http"), https_proxy: proxy("https"), no_proxy: none });
    return {
      network: isHere ? "host" : "default",
      args: Object.fromEntries(set.flatMap(([name, value]) => (value ? [[name, value]] : []))),
      files: { ...files, [AUTHORITIES]: authorities },
    };
  };

  const http = aptValue(apt.options, "http::Proxy");
  const aptProxy = { http, https: aptValue(apt.options, "https::Proxy") ?? http };
  const mirror = reachable(conda.mirror);
  const [main, security] = [apt.main, apt.security].map(reachable).map(unlessSecret);
  return {
    system: stage(aptProxy, aptFiles({ ...apt, main, security })),
    programs: stage(conda.proxy, {
      condarc: stringify({
        ssl_verify: `${RECIPE}/${AUTHORITIES}`,
        mirrored_channels: mirror && { [CONDA_CHANNEL]: [mirror] },
      }),
    }),
  };
}

function aptFiles({ main, security, options }: MachineAccess["apt"]): StageAccess["files"] {
  const settings = [
    `Acquire::https::CaInfo "${RECIPE}/${AUTHORITIES}";`,
    ...options.filter((line) => /^Acquire::Check-|"DIRECT";$/i.test(line)),
    ...(main ? [`Dir::Etc::SourceList "${RECIPE}/sources.list";`, 'Dir::Etc::SourceParts "-";'] : []),
  ];
  const sources = [main && `deb ${main} trixie main`, security && `deb ${security} trixie-security main`];
  return { "apt.conf": `${settings.join("\n")}\n`, "sources.list": `${sources.filter(Boolean).join("\n")}\n` };
}

function aptValue(options: string[], name: string): string | undefined {
  const value = options.find((line) => line.toLowerCase().startsWith(`acquire::${name.toLowerCase()} `))?.split('"')[1];
  return /^(direct|false)$/i.test(value ?? "") ? undefined : value;
}

/** Apt gives a source's address with the user and password that it was written with. */
const unlessSecret = (address: string | undefined) => (/^[^/]*\/\/[^/]*@/.test(address ?? "") ? undefined : address);

const withScheme = (address: string | undefined) =>
  !address || address.includes("://") ? address : `http://${address}`;
