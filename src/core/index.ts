export { isRefusal, Refusal, type RefusalCode } from "../util/errors.ts";
export type { ArtifactDelta, Change, Pins } from "./compare/artifacts.ts";
export type { CaseChanges } from "./compare/case-changes.ts";
export { type CompareOptions, type Comparison, compare } from "./compare/compare.ts";
export {
  type BySide,
  type Diff,
  type DiffCounts,
  type DiffOutcome,
  type DiffRow,
  diff,
  type Side,
} from "./compare/diff.ts";
export { exitCode, type GateCode, type UnjudgedCause } from "./compare/exit-code.ts";
export type { NoiseFloor } from "./compare/noise-floor.ts";
export type { Outcome, Row } from "./compare/row.ts";
export type { RuleDelta } from "./compare/rules.ts";
export type { RunAssessment } from "./run/assessment.ts";
export type { ConfigDelta } from "./run/config.ts";
export { keyOf } from "./run/key.ts";
export { type Disclosure, redact } from "./run/redact.ts";
export type { Artifact, CaseResult, Run, Status, StoredResponse, SystemConfig, Verdict } from "./run/run.ts";
export type { CheckChange, JointVerdict } from "./statistics/false-alarms/joint-test.ts";
