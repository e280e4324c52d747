/** Yes and no as people type them, and as spreadsheets export TRUE and FALSE in their locales. */
const TRUE_WORDS =
  "true|yes|y|x|1|✓|✔|☑|✅|vero|verdadero|verdadeiro|vrai|wahr|waar|prawda|pravda|sant|sand|sann|tosi|igaz|doğru|истина|" +
  "sì|sí|si|sim|oui|ja|tak|да|是|はい";
const FALSE_WORDS =
  "false|f|no|n|nope|off|0(?:[.,]0+)?|☐|falso|faux|falsch|onwaar|fałsz|nepravda|falskt?|fals|usann|epätosi|hamis|" +
  "yanl[ıi]ş|ложь|хибність|ψευδ[εέ][σς]|non|nein|nee|não|nao|nie|ne|nej|nei|ei|nem|nu|hay[ıi]r|нет|ні|όχι|否|不|不是|假|" +
  "いいえ|아니요|아니오|لا|לא|नहीं|không|tidak|ไม่";
/** What stands for an empty cell. */
const EMPTY_WORDS =
  "[\\p{Pd}−_./\\\\]*|#?n[/.]?[ad]\\.?|#nv|<na>|\\\\n|nan|null|nil|none|nothing|undefined|empty|blank|not applicable|" +
  "nessuno|ninguno|nenhum|aucun|keine?|无|なし";

const buildPattern = (words: string): RegExp => new RegExp(`^["'(\\[]?(?:${words})["')\\].!]?$`, "u");
let patterns: { readonly yes: RegExp; readonly no: RegExp } | undefined;

/** Returns `cell` in lower case, without invisible characters, surrounding whitespace or full-width forms. */
export function normalizeCell(cell: string): string {
  return cell
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim()
    .toLowerCase();
}

/** Returns true for a yes, false for a no or a placeholder such as `-`, and undefined for any other text. */
export function parseBooleanCell(cell: string): boolean | undefined {
  patterns ??= { yes: buildPattern(TRUE_WORDS), no: buildPattern(`${FALSE_WORDS}|${EMPTY_WORDS}`) };
  const text = normalizeCell(cell);
  if (patterns.no.test(text)) return false;
  return patterns.yes.test(text) ? true : undefined;
}
