// Compares this tool's results with the reference's.
import { isRecord } from "../../src/util/json.ts";
import { recordDeparture } from "./departures.ts";
import { EXPECTED_RESULT_BUILDERS } from "./expected-results.ts";

const PROSE_PATH = /^\.json(\.runs\.\w+)?\.(sentence|note)$/;
const ADDED_KEY_PATHS = [
  /^\.json\.(standing|unjudged_causes)$/,
  /^\.json\.(stale|standing|unjudged_causes|cases_added|cases_removed|cases_edited|false_alarms|known_flakes)$/,
  /^\.json\.runs\.(left|right)\.target$/,
];

/** Returns one message for each path at which the JSON values `expected` and `actual` differ. */
export function listDifferences(expected, actual, path = "") {
  if (PROSE_PATH.test(path) && typeof expected === "string" && typeof actual === "string") return [];
  if (expected === undefined && ADDED_KEY_PATHS.some((pattern) => pattern.test(path))) {
    recordDeparture("added-keys");
    return [];
  }
  if ((isRecord(expected) && isRecord(actual)) || (Array.isArray(expected) && Array.isArray(actual))) {
    const keys = new Set([...Object.keys(expected), ...Object.keys(actual)]);
    return [...keys].flatMap((key) => listDifferences(expected[key], actual[key], `${path}.${key}`));
  }
  const formatValue = (value) => String(JSON.stringify(value)).slice(0, 300);
  return expected === actual ? [] : [`${path}: expected ${formatValue(expected)}; received ${formatValue(actual)}`];
}

/** Returns one message for each difference between `actualResults` and `referenceResults` that no departure permits. */
export function listDisagreements(scenario, referenceResults, actualResults) {
  return referenceResults.flatMap((referenceResult, index) => {
    const commandName = scenario.commands[index]?.[0] ?? "store";
    const actual = actualResults[index];
    const buildExpected = EXPECTED_RESULT_BUILDERS[commandName];
    const expected = (referenceResult.json && buildExpected?.(referenceResult, scenario, actual)) ?? referenceResult;
    return listDifferences(expected, actual).map((message) => `${scenario.name}, ${commandName}${message}`);
  });
}
