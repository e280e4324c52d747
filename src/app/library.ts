// The exports of "digline". A suite file that the CLI loads receives this same module instance.
export * from "../checks/index.ts";
export * from "../core/index.ts";
export type { Answer, Case, CaseDefinition, Message, Output, ToolCall } from "../core/run/case.ts";
export { parseRun, serializeRun } from "../format/stored/run-document.ts";
export { defineSuite, type SuiteDefinition } from "../suite/definition.ts";
export * from "../targets/index.ts";
export { type PromoteOptions, promoteBaseline, type RunOptions, runSuite } from "./api.ts";
export type { Promotion } from "./commands/promote.ts";
