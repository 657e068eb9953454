import { describeFaults, faultsOf, plainWords } from "@deskhand/protocol";
import * as z from "zod";
import { UserError } from "../../../base/errors.ts";
import { parseYaml } from "../../../base/yaml.ts";
import { amountOf } from "./quantities.ts";

const DOMAIN = "[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?";
const WORD = "[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?";
const matching = (pattern: string, advice: string) => z.string().regex(new RegExp(`^${pattern}$`), advice);

const name = matching(DOMAIN, "Give a name of small letters, digits, dots and dashes");
const key = matching(`(${DOMAIN}/)?${WORD}`, "Give a key such as team or example.com/team");
const value = matching(`(${WORD})?`, "Give at most 63 letters, digits, dots, dashes and underscores");
const ownKey = key.refine((text) => !text.startsWith("deskhand."), "Deskhand sets the keys that begin with deskhand");
/** These choose another AppArmor or seccomp profile, or add a network that no policy covers. */
const LOOSENING = /(apparmor|seccomp)\.security\.|seccomp-profile\.|cni\.cncf\.io\/|multus-cni\.io\//;
const annotationKey = ownKey.refine((text) => !LOOSENING.test(text), "It would loosen a sandbox's confinement");

const quantity = (least: string, examples: string) =>
  z.string().refine((text) => amountOf(text) >= amountOf(least), `Give an amount such as ${examples}`);
const bytes = quantity("1Mi", "512Mi or 2Gi");

/** Its complaint lists the keys that there are. */
const only = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `${JSON.stringify(issue.keys[0])} cannot be set. The keys are ${Object.keys(shape).join(", ")}`
        : undefined,
  });

const Toleration = only({
  // One with no key would also tolerate a node that is drained or lost.
  key,
  operator: z.enum(["Equal", "Exists"]).optional(),
  value: value.optional(),
  effect: z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]).optional(),
  tolerationSeconds: z.coerce.number<string>().int().min(0).optional(),
})
  .refine((each) => each.operator !== "Exists" || !each.value, "Give no value with the operator Exists")
  .refine(
    (each) => each.tolerationSeconds === undefined || each.effect === "NoExecute",
    "Give tolerationSeconds only with the effect NoExecute",
  );

/** The parts of a sandbox's pod that a cluster's owner may choose, under Kubernetes' own names. */
const PodSettings = only({
  labels: z.record(ownKey, value),
  annotations: z.record(annotationKey, z.string()),
  nodeSelector: z.record(key, value),
  tolerations: z.array(Toleration),
  priorityClassName: name,
  imagePullSecrets: z.array(only({ name })),
  requests: only({ cpu: quantity("1m", "250m or 2"), memory: bytes, "ephemeral-storage": bytes }).partial(),
}).partial();
export type PodSettings = z.infer<typeof PodSettings>;

const refusal = (why: string) => new UserError("bad_setting", `DESKHAND_KUBE_POD is not valid. ${why}`);

export function readPodSettings(yaml: string): PodSettings {
  const { documents } = parseYaml(yaml, ({ line, message }) => refusal(`Line ${line}: ${message}.`));
  const given = documents.map((document) => document.toJS()).filter(Boolean);
  if (given.length > 1) throw refusal("Give one YAML document.");
  const parsed = z.preprocess(withoutBlanks, PodSettings).safeParse(given[0] ?? {}, { error: plainWords });
  if (!parsed.success) throw refusal(describeFaults(faultsOf(parsed.error)));
  return parsed.data;
}

/** A key whose lines are all commented out is as good as absent. */
function withoutBlanks(given: unknown): unknown {
  if (typeof given !== "object" || !given || Array.isArray(given)) return given;
  return Object.fromEntries(Object.entries(given).filter(([, each]) => each));
}
