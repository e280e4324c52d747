import { isPair, LineCounter, type Scalar, visit } from "yaml";
import { assertDepth, assertNoMergeConflict, parseExactNumber } from "../../format/parsers/json.ts";
import { composeYaml, expandAliases } from "../../format/parsers/yaml.ts";
import { type TypedJson, toFloat } from "../../python-compat/json.ts";
import { getErrorMessage, isRefusal, Refusal, withErrorContext } from "../../util/errors.ts";

/** Case fields that are parsed as strings even when unquoted, so that `id: 0042` is not 42. */
const TEXT_FIELDS = ["id", "expected", "label", "group"];
/** The length of a case field's `path`: document, sequence, map, pair. */
const FIELD_DEPTH = 4;

/** Parses YAML 1.2, in which `no` and `2024-01-01` are strings. Anchors and merge keys are supported. */
export function parseYamlCases(text: string, location: string): TypedJson {
  assertNoMergeConflict(text, location);
  const lineCounter = new LineCounter();
  const formatLocation = (offset = 0): string => `${location}, line ${lineCounter.linePos(offset).line}`;
  try {
    const [document, secondDocument] = composeYaml(text.replace(/\r\n?/g, "\n"), location, lineCounter);
    if (document === undefined) return [];
    if (secondDocument)
      throw new Refusal("invalid_input", "the file contains more than one YAML document.", {
        location: formatLocation(secondDocument.range[0]),
        remedy: "Put the cases in one list, with no --- between them.",
      });
    const [parseError] = [...document.errors, ...document.warnings];
    if (parseError)
      throw new Refusal("invalid_input", `not valid YAML: ${parseError.message}`, {
        location: formatLocation(parseError.pos[0]),
      });
    visit(document, {
      Scalar(role, node, path) {
        if (typeof node.value !== "number" && typeof node.value !== "boolean") return;
        const pair = path.length === FIELD_DEPTH ? path.at(-1) : undefined;
        if (role === "key" || (isPair(pair) && TEXT_FIELDS.includes(String(pair.key)))) node.value = node.source;
        else if (typeof node.value === "number")
          node.value = withErrorContext(formatLocation(node.range?.[0]), () => parseNumberScalar(node));
      },
      Map(_, { items }) {
        const keys = new Set<string>();
        for (const key of items.map((pair) => pair.key as Scalar)) {
          const name = key.source ?? String(key);
          if (name !== "<<" && keys.has(name))
            throw new Refusal("invalid_input", "not valid YAML: Map keys must be unique", {
              location: formatLocation(key.range?.[0]),
            });
          keys.add(name);
        }
      },
    });
    expandAliases(document, location);
    const typedJson = document.toJS() as TypedJson;
    assertDepth(typedJson, location);
    return typedJson ?? [];
  } catch (error) {
    throw isRefusal(error)
      ? error
      : new Refusal("invalid_input", `not valid YAML: ${getErrorMessage(error)}`, { location });
  }
}

function parseNumberScalar({ source = "", value }: Scalar): TypedJson {
  if (/^-?(0|[1-9]\d*)$/.test(source)) return parseExactNumber(source);
  if (/^-?(0|[1-9]\d*)?[.eE]/.test(source) && Number.isFinite(value)) return toFloat(value as number);
  // For example a postcode or a phone number, which would lose its leading 0 or +.
  throw new Refusal("invalid_input", `${source} would be parsed as the number ${value}.`, {
    remedy: "Put it in quotes, or write it as a plain decimal number.",
  });
}
