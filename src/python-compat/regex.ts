import { getErrorMessage, isRefusal, Refusal } from "../util/errors.ts";
import { ESCAPE, translateClass } from "./regex-class.ts";

const TOKEN = new RegExp(
  [
    String.raw`(?<comment>\(\?#(?:\\[^]|[^\\)])*\))`,
    String.raw`(?<reference>\(\?P=[^)]*\)|\\(?![0-7]{3})[1-9]\d?)`,
    String.raw`(?<opening>\((?:\?(?:<?[=!]|P?<[^>]+>|[a-z]*(?:-[a-z]+)?:|[^]?))?)`,
    String.raw`(?<repeat>(?:[*+?]|\{(?:\d+|\d*,\d*)\})[?+]?)`,
    String.raw`\[(?=(?<caret>\^?))\k<caret>(?<members>(?:\\[^]|[^\\])(?:\\[^]|[^\\\]])*)\]`,
    ESCAPE,
    "[^]",
  ].join("|"),
  "uy",
);

/**
 * Compiles a Python `re` pattern to a RegExp that matches the same strings. Throws a `Refusal` for constructs with no
 * JavaScript equivalent. `jsFlags` may add `g`.
 */
export function compilePythonRegex(pattern: string, jsFlags = ""): RegExp {
  try {
    const [inlineFlags = ""] = /^(?:\(\?[aimsux]+\))*/.exec(pattern) ?? [];
    if (inlineFlags.includes("a") && inlineFlags.includes("i"))
      throw new Refusal("invalid_input", "the flags a and i cannot be combined");
    const source = new PatternTranslator(inlineFlags).translatePattern(pattern.slice(inlineFlags.length));
    // The lookahead keeps V8 from finding an empty match between the halves of a surrogate pair.
    return new RegExp(`(?=[^]|$)(?:${source})`, `u${inlineFlags.includes("i") ? "i" : ""}${jsFlags}`);
  } catch (error) {
    const reason = isRefusal(error) ? error.reason : getErrorMessage(error).replace(/^.*: /s, "").toLowerCase();
    throw new Refusal("invalid_input", `the pattern /${pattern}/ cannot be used: ${reason}.`);
  }
}

/** The parser state of the whole pattern, or of one open group. */
interface Scope {
  readonly flags: string;
  readonly opening: string;
  readonly groupNumber?: number;
  /** The numbers of the groups that are guaranteed to have matched at the start of this scope. */
  readonly matchedBefore: readonly number[];
  hasAlternation?: boolean;
}

class PatternTranslator {
  readonly #scopes: Scope[];
  /** Indexed by group number minus 1. */
  readonly #groupNames: (string | undefined)[] = [];
  /** The groups that a backreference may use. One to an unmatched group fails in Python, but matches in JavaScript. */
  #matchedGroups: readonly number[] = [];
  /** `#matchedGroups` before the item that a quantifier would apply to. Undefined if there is no such item. */
  #matchedBeforeItem: readonly number[] | undefined;

  constructor(flags: string) {
    this.#scopes = [{ flags, opening: "", matchedBefore: [] }];
  }

  get #scope(): Scope {
    return this.#scopes.at(-1) as Scope;
  }

  translatePattern(pattern: string): string {
    let source = "";
    for (let offset = 0; offset < pattern.length;) {
      const spacing = this.#scope.flags.includes("x") ? /^(?:[\t-\r ]|#[^\n]*)/.exec(pattern.slice(offset)) : null;
      TOKEN.lastIndex = offset;
      const token = spacing ?? (TOKEN.exec(pattern) as RegExpExecArray);
      offset += token[0].length;
      if (!spacing && !token.groups?.comment) source += this.#translateToken(token[0], token.groups ?? {});
    }
    return source;
  }

  #translateToken(
    token: string,
    { repeat, opening, reference, members, caret }: Record<string, string | undefined>,
  ): string {
    const { flags } = this.#scope;
    if (repeat) return this.#translateQuantifier(token);
    this.#matchedBeforeItem = undefined;
    if (opening) return this.#openGroup(token);
    if (token === ")") return this.#closeGroup();
    if (token === "|") {
      this.#scope.hasAlternation = true;
      this.#matchedGroups = this.#scope.matchedBefore;
      return token;
    }
    const anchor = translateAnchor(token, flags);
    if (anchor) return anchor;
    this.#matchedBeforeItem = this.#matchedGroups;
    if (reference) return this.#translateBackreference(token);
    if (token === "[") throw new Refusal("invalid_input", "unterminated character class");
    if (token === ".") return flags.includes("s") ? "[^]" : "[^\\n]";
    return translateClass(members ?? token, flags, Boolean(caret));
  }

  #translateQuantifier(token: string): string {
    if (this.#matchedBeforeItem === undefined) throw new Refusal("invalid_input", `${token} has nothing to repeat`);
    if (/.\+$/.test(token)) throw new Refusal("invalid_input", `JavaScript has no possessive repeat such as ${token}`);
    [this.#matchedGroups, this.#matchedBeforeItem] = [this.#matchedBeforeItem, undefined];
    return token.replace("{,", "{0,");
  }

  #openGroup(opening: string): string {
    const { flags } = this.#scope;
    const scope = { flags, opening, matchedBefore: this.#matchedGroups };
    const name = /^\(\?P?<(.+)>$/s.exec(opening)?.[1];
    if (opening === "(" || name) {
      this.#scopes.push({ ...scope, groupNumber: this.#groupNames.push(name) });
      return "(";
    }
    const [scoped, enabledFlags = "", disabledFlags = ""] = /^\(\?([msx]*)(?:-([msx]+))?:$/.exec(opening) ?? [];
    if (!scoped && !/[=!]$/.test(opening)) {
      throw new Refusal(
        "invalid_input",
        /^\(\?[-aimsux]/.test(opening)
          ? "flags such as (?i) go at the very start, and only m, s and x can be set for one group"
          : `JavaScript has no group that starts with ${opening}`,
      );
    }
    this.#scopes.push({
      ...scope,
      flags: [...flags, ...enabledFlags].filter((flag) => !disabledFlags.includes(flag)).join(""),
    });
    return scoped ? "(?:" : opening;
  }

  #closeGroup(): string {
    if (this.#scopes.length === 1) throw new Refusal("invalid_input", "unmatched closing parenthesis");
    const { opening, groupNumber, matchedBefore, hasAlternation } = this.#scopes.pop() as Scope;
    const matched = hasAlternation || /[=!]$/.test(opening) ? matchedBefore : this.#matchedGroups;
    this.#matchedGroups = groupNumber === undefined ? matched : [...matched, groupNumber];
    this.#matchedBeforeItem = matchedBefore;
    return ")";
  }

  #translateBackreference(token: string): string {
    const groupNumber = token.startsWith("(")
      ? this.#groupNames.indexOf(token.slice(4, -1)) + 1
      : Number(token.slice(1));
    if (this.#matchedGroups.includes(groupNumber)) return `(?:\\${groupNumber})`;
    throw new Refusal("invalid_input", `${token} refers to a group that is missing, optional or repeated`);
  }
}

function translateAnchor(token: string, flags: string): string | undefined {
  const isMultiline = flags.includes("m");
  if (token === "^") return isMultiline ? "(?<=^|\\n)" : "^";
  if (token === "$") return isMultiline ? "(?=\\n|$)" : "(?=\\n?$)";
  if (token === "\\A") return "^";
  if (token === "\\Z" || token === "\\z") return "$";
  if (token !== "\\b" && token !== "\\B") return undefined;
  const word = translateClass("\\w", flags);
  const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
  return token === "\\b" ? `(?:${boundary})` : `(?!${boundary}|^$)`;
}
