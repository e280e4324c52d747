// A subset of the reference's results, stored so that `npm test` can replay them without Python.
import fs from "node:fs";
import { MUST_REACH } from "./coverage.ts";
import { resolveRepoPath } from "./tools.ts";

const RECORDINGS_FILE = resolveRepoPath("test/fixtures/stores/answers.jsonl");

/** Returns one `{ name, answers, restatedRows }` per line, where `name` identifies a scenario or a release. */
export function readRecorded() {
  return fs
    .readFileSync(RECORDINGS_FILE, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Writes `releaseRecordings`, and a greedy size-weighted set cover of `MUST_REACH` from `scenarioRecordings`. */
export function saveRecordings(releaseRecordings, scenarioRecordings) {
  const clearProse = (key, value) => (key === "sentence" || key === "note" ? "" : value);
  const serializeRecording = ({ name, answers, restatedRows }) =>
    `${JSON.stringify({ name, answers, restatedRows }, clearProse)}\n`;
  const candidates = scenarioRecordings.map((recording) => ({
    line: serializeRecording(recording),
    coveredItems: new Set(recording.coveredItems),
  }));
  const lines = releaseRecordings.map(serializeRecording);
  for (let uncoveredItems = new Set(MUST_REACH); uncoveredItems.size > 0;) {
    const computeGain = ({ coveredItems, line }) => uncoveredItems.intersection(coveredItems).size / line.length;
    const selected = candidates.reduce((best, candidate) =>
      computeGain(candidate) > computeGain(best) ? candidate : best,
    );
    lines.push(selected.line);
    uncoveredItems = uncoveredItems.difference(selected.coveredItems);
  }
  fs.writeFileSync(RECORDINGS_FILE, lines.join(""));
}
