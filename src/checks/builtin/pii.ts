import { compilePythonRegex } from "../../python-compat/regex.ts";
import { countMatches } from "../../util/collections.ts";
import type { Check, CheckOptions } from "../check.ts";
import { createBinaryScore, declareCheck } from "../declare.ts";
import { runWithRegexTimeout } from "../regex-timeout.ts";
import { formatOutputText } from "../values.ts";

interface PiiPattern {
  readonly name: string;
  readonly pattern: string;
  /** Verifies the checksum of a match, given in uppercase and without spaces. */
  readonly verify?: (code: string) => boolean;
}

// The check's id hashes the exact text and the order of these patterns.
const PII_PATTERNS: readonly PiiPattern[] = [
  { name: "iban", pattern: String.raw`\b[A-Z]{2}[ ]?\d{2}(?:[ ]?[A-Z0-9]){11,30}\b`, verify: isIban },
  {
    name: "codice_fiscale",
    pattern: String.raw`\b[A-Za-z]{6}\d{2}[A-Za-z]\d{2}[A-Za-z]\d{3}[A-Za-z]\b`,
    verify: isTaxCode,
  },
  { name: "partita_iva", pattern: String.raw`\b(?:IT[ ]?)?\d{4}[ ]?\d{3}[ ]?\d{4}\b`, verify: isVatNumber },
  { name: "email", pattern: String.raw`\b[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}\b` },
  { name: "phone_it", pattern: String.raw`(?:\+39[ .-]?)?\b(?:3\d{2}|0\d{1,3})[ .-]?\d{6,8}\b` },
];

/** The output contains no email address or IBAN, and no Italian tax code, VAT number or phone number. */
export function piiAbsent(options: CheckOptions = {}): Check {
  const patterns = PII_PATTERNS.map(({ name, pattern, verify }) => ({
    name,
    pattern,
    compiled: "<Pattern>",
    verify: verify ? "<function>" : null,
  }));
  return declareCheck(options, {
    type: "pii_absent",
    className: "PiiAbsent",
    describe: () => ({ parameters: { patterns } }),
    prepare() {
      const counters = PII_PATTERNS.map((piiPattern) => [piiPattern.name, createMatchCounter(piiPattern)] as const);
      return ({ output }) => {
        const counts = runWithRegexTimeout(() =>
          counters.map(([name, count]) => [name, count(formatOutputText(output))] as const),
        );
        const total = counts.reduce((sum, [, count]) => sum + count, 0);
        // Report only counts: `reason` is stored, and must not contain the matched text.
        const summary = counts.flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : [])).join(", ");
        const metadata = {
          ...Object.fromEntries(counts.map(([name, count]) => [`pii_${name}`, count])),
          pii_total: total,
        };
        return createBinaryScore(total === 0, `the output holds ${summary || "no personal identifier"}`, metadata);
      };
    },
  });
}

function createMatchCounter({ pattern, verify = () => true }: PiiPattern): (text: string) => number {
  const compiled = compilePythonRegex(pattern, "g");
  return (text) => countMatches(text.match(compiled) ?? [], (match) => verify(match.replaceAll(" ", "").toUpperCase()));
}

/** ISO 7064 mod 97-10, with the first four characters moved to the end. */
function isIban(code: string): boolean {
  const values = [...code.slice(4), ...code.slice(0, 4)].map((character) => Number.parseInt(character, 36));
  return values.reduce((remainder, value) => (remainder * (value > 9 ? 100 : 10) + value) % 97, 0) === 1;
}

/** The checksum value of 0-9 or A-Z at an odd (1-based) position of a codice fiscale. */
const ODD_POSITION_VALUES = [
  1, 0, 5, 7, 9, 13, 15, 17, 19, 21, 2, 4, 18, 20, 11, 3, 6, 8, 12, 14, 16, 10, 22, 25, 24, 23,
];

function isTaxCode(code: string): boolean {
  const ranks = [...code].map((character) => Number.parseInt(character, 36) - (character >= "A" ? 10 : 0));
  const checkCharacter = ranks.pop();
  return (
    ranks.reduce((sum, rank, index) => sum + (index % 2 === 0 ? Number(ODD_POSITION_VALUES[rank]) : rank), 0) % 26 ===
    checkCharacter
  );
}

/** Luhn, on the eleven digits. */
function isVatNumber(code: string): boolean {
  const values = [...code.slice(-11)].map((digit, index) => Number(digit) * (1 + (index % 2)));
  return values.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}
