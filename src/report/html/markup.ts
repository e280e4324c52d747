import { html as honoHtml } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";
import { escapeControlCharacters } from "../text.ts";

export type Html = HtmlEscapedString;

/** A template value. Strings are escaped; `false` and `undefined` render nothing. */
export type Child = Html | string | number | false | undefined | readonly Child[];

/** Wraps hono's `html` tag, which escapes markup, and also escapes control and bidirectional characters. */
export function html(strings: TemplateStringsArray, ...values: Child[]): Html {
  return honoHtml(strings, ...values.map(sanitizeChild)) as Html;
}

function sanitizeChild(value: Child): Child {
  if (typeof value === "string") return escapeControlCharacters(value.replaceAll("\r\n", "\n"));
  return Array.isArray(value) ? value.map(sanitizeChild) : value;
}
