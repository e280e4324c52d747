import {
  Composer,
  CST,
  type Document,
  isAlias,
  isScalar,
  Lexer,
  type LineCounter,
  type Node,
  Parser,
  visit,
} from "yaml";
import { Refusal } from "../../util/errors.ts";
import { MAX_DEPTH, MAX_MB } from "../../util/limits.ts";
import { createDepthRefusal } from "./json.ts";

/** Counts keys, scalars, sequences and maps. The parser uses about 1 KB of memory for each. */
const MAX_VALUES = 1_000_000;

function createSizeRefusal(location: string): Refusal {
  return new Refusal(
    "limit_exceeded",
    `over the limit of a million values or ${MAX_MB.cases} MB, with aliases expanded.`,
    { location, remedy: "Convert the file to JSONL." },
  );
}

/** Like `parseAllDocuments`, but enforces `MAX_VALUES` and `MAX_DEPTH` while parsing, before the tree is in memory. */
export function composeYaml(text: string, location: string, lineCounter: LineCounter): Document.Parsed[] {
  function* generateTokens(): Generator<CST.Token> {
    const parser = new Parser(lineCounter.addNewLine);
    let valueCount = 0;
    lineCounter.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      if (/scalar$|alias|start$|item/.test(CST.tokenType(lexeme) ?? "") && ++valueCount > MAX_VALUES)
        throw createSizeRefusal(location);
      yield* parser.next(lexeme);
      // The stack also contains the document and the innermost value.
      if (parser.stack.length > MAX_DEPTH + 2) throw createDepthRefusal(location);
    }
    yield* parser.end();
  }
  // `uniqueKeys` is quadratic in the key count, so the caller detects duplicate keys.
  const options = { schema: "core", resolveKnownTags: false, merge: true, uniqueKeys: false };
  return [...new Composer(options).compose(generateTokens(), true, text.length)];
}

/**
 * Replaces each alias with its anchor's node. The library's own resolution searches the document once per alias, and
 * its limit counts aliases regardless of their size.
 */
export function expandAliases(document: Document, location: string): void {
  const anchors = new Map<string, Node>();
  let [valueCount, characterCount] = [0, 0];
  visit(document, {
    Node(_, node, path) {
      // The returned node is visited too, so its descendants are counted again.
      if (isAlias(node)) return anchors.get(node.source);
      if (node.anchor) anchors.set(node.anchor, node);
      node.anchor = undefined;
      characterCount += isScalar(node) ? (node.source?.length ?? 0) : 0;
      if (++valueCount > MAX_VALUES || characterCount > MAX_MB.cases * 2 ** 20) throw createSizeRefusal(location);
      // Each map adds two entries to `path`: the map and a pair.
      if (path.length > 2 * MAX_DEPTH + 1) throw createDepthRefusal(location);
      return undefined;
    },
  });
}
