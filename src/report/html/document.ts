import { raw } from "hono/html";
import type { Locale } from "../messages/locale.ts";
import { type Child, type Html, html } from "./markup.ts";
import { STYLE } from "./style.ts";

/** Page content shared by report files and the viewer. Each supplies its own `DocumentOptions`. */
export interface Page {
  readonly title: string;
  readonly body: Html;
}

interface DocumentOptions {
  readonly locale: Locale;
  /** The suite name, shown in the title and the header. */
  readonly subject: string;
  /** Header content next to `subject`. */
  readonly aside?: Child;
}

/** Renders a self-contained document. Its Content Security Policy forbids loading any resource. */
export function renderDocument({ title, body }: Page, { locale, subject, aside }: DocumentOptions): string {
  const document = html`<!doctype html>
<html lang="${locale}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'">
<title>${title} · ${subject}</title>
<style>${raw(STYLE)}</style>
</head>
<body>
<header class="row spread"><p><b>digline</b> <span class="soft">${subject}</span></p>${aside}</header>
<main>${body}</main>
</body>
</html>
`;
  // A CI runner parses `::command::` at the start of a log line, and `##[command]` anywhere, as a workflow command.
  return String(document)
    .replace(/^([^\S\n]*):(?=:)/gm, "$1&#58;")
    .replaceAll("##[", "##&#91;");
}
