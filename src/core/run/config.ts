import { mergeSorted } from "../../python-compat/text.ts";
import { getOwnProperty } from "../../util/collections.ts";
import type { Scalar } from "../../util/json.ts";
import { type Change, classifyChange } from "../compare/artifacts.ts";
import type { SystemConfig } from "./run.ts";

const PRIVATE_FIELDS = ["base_url", "fingerprint"];
// With a private `base_url`, the resolved model name and its prices are customer data too.
const PRIVATE_BEHIND_ENDPOINT = [
  "resolved_model",
  "input_per_mtok",
  "output_per_mtok",
  "cache_read_per_mtok",
  "cache_write_per_mtok",
];
const NAME_FIELDS = ["provider", "model", "resolved_model"];
const SETTING_FIELDS = [
  ...PRIVATE_BEHIND_ENDPOINT,
  ..."max_tokens temperature top_p top_k seed region response_format json_mode pricing".split(" "),
];

/** The fields of `config` whose values may not leave the tenant. */
export function listPrivateFields({ values = {}, withheld = [] }: SystemConfig): string[] {
  const behindEndpoint = "base_url" in values || withheld.includes("base_url");
  return [...PRIVATE_FIELDS, ...(behindEndpoint ? PRIVATE_BEHIND_ENDPOINT : [])].filter((field) => field in values);
}

/** Withholds the private fields. A comparison inside the tenant shows every other one. */
export function redactConfig(config: SystemConfig): SystemConfig {
  return withholdFields(config, listPrivateFields(config));
}

/** Withholds every field but the known public ones, since a target can report anything, such as its prompt. */
export function toPublicConfig(config: SystemConfig): SystemConfig {
  const isPublic = (field: string, value: Scalar): boolean =>
    NAME_FIELDS.includes(field) || (SETTING_FIELDS.includes(field) && /^[\w.+-]{1,40}$/.test(String(value)));
  const unlistedFields = Object.entries(config.values ?? {}).flatMap(([field, value]) =>
    isPublic(field, value) ? [] : [field],
  );
  return withholdFields(config, [...listPrivateFields(config), ...unlistedFields]);
}

function withholdFields(config: SystemConfig, withheldFields: readonly string[]): SystemConfig {
  if (withheldFields.length === 0) return config;
  const values = Object.fromEntries(
    Object.entries(config.values ?? {}).filter(([field]) => !withheldFields.includes(field)),
  );
  return { ...config, values, withheld: mergeSorted(config.withheld ?? [], withheldFields) };
}

export function isRecorded({ values = {}, identities = [], withheld = [] }: SystemConfig): boolean {
  return Object.keys(values).length + identities.length + withheld.length > 0;
}

export interface ConfigDelta {
  /** `judge` for a row about which models judged. */
  readonly field: string;
  readonly outcome: Change;
  readonly before: Scalar;
  readonly after: Scalar;
  readonly withheld: boolean;
}

/** Both configurations are redacted first, so the deltas contain no private value. */
export function computeConfigDeltas(beforeConfig: SystemConfig, afterConfig: SystemConfig): ConfigDelta[] {
  const [beforeRedacted, afterRedacted] = [redactConfig(beforeConfig), redactConfig(afterConfig)];
  const comparable = isRecorded(beforeRedacted) && isRecorded(afterRedacted);
  const buildDelta = (field: string, before?: Scalar, after?: Scalar, withheld = false): ConfigDelta => ({
    field,
    outcome:
      comparable && !withheld ? classifyChange(coerceBooleanToNumber(before), coerceBooleanToNumber(after)) : "unknown",
    before: before ?? null,
    after: after ?? null,
    withheld,
  });

  const [beforeJudges, afterJudges] = [beforeRedacted.identities ?? [], afterRedacted.identities ?? []];
  const judges = mergeSorted(beforeJudges, afterJudges).map((identity) =>
    buildDelta(
      "judge",
      beforeJudges.find((name) => name === identity),
      afterJudges.find((name) => name === identity),
    ),
  );
  if (beforeJudges.length > 1 || afterJudges.length > 1) return judges;

  const withheldFields = [...(beforeRedacted.withheld ?? []), ...(afterRedacted.withheld ?? [])];
  const fields = mergeSorted(
    Object.keys(beforeRedacted.values ?? {}),
    Object.keys(afterRedacted.values ?? {}),
    withheldFields,
  );
  return [
    ...judges,
    ...fields.map((field) =>
      buildDelta(
        field,
        getOwnProperty(beforeRedacted.values, field),
        getOwnProperty(afterRedacted.values, field),
        withheldFields.includes(field),
      ),
    ),
  ];
}

/** In Python, `True == 1`. */
function coerceBooleanToNumber(value: Scalar | undefined): Scalar | undefined {
  return typeof value === "boolean" ? Number(value) : value;
}
