import { escapeCodeUnit } from "../../python-compat/json.ts";
import { sortKeys } from "../stored/sort-keys.ts";

/** The version of every `--json` shape. Adding a key does not increment it. */
export const OUTPUT_VERSION = 3;

/** Serializes `--json` output. Control, bidirectional and tag characters are escaped, as in the Python tool. */
export function formatJson(document: object): string {
  const json = JSON.stringify(sortKeys(document), null, 2)
    .replace(/[\x7f-\x9f\u202a-\u202e\ufff9-\ufffb]/g, (unit) => `\\${escapeCodeUnit(unit)}`)
    .replace(/[\u{e0000}-\u{e007f}]/gu, (tag) => `\\\\U000${tag.codePointAt(0)?.toString(16)}`)
    // A CI runner executes `##[command]` anywhere in a line. The escape parses to the same value.
    .replaceAll("##[", "#\\u0023[");
  return `${json}\n`;
}
