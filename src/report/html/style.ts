/** The stylesheet of every page. No page has a style attribute or a script, so the viewer's CSP can forbid both. */
export const STYLE = `
:root { color-scheme: light; --page: #f5f6f8; --card: #fff; --well: #f5f6f8; --line: #dde1e7; --ink: #171b22;
  --soft: #555f6e; --link: #1553c7; --bad: #b91c28; --bad-bg: #fdeeee; --good: #136c38; --good-bg: #e8f6ed;
  --warn: #835300; --warn-bg: #fdf4dc; --left: #7435b5; --left-bg: #f3ecfc; --right: #0a6384;
  --right-bg: #e3f3fa; --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #0e1116; --card: #171b22; --well: #10141a; --line: #2d343f; --ink: #e7eaef;
    --soft: #9fa9b8; --link: #86b4ff; --bad: #ff8f94; --bad-bg: #35191d; --good: #6fd699; --good-bg: #12291c;
    --warn: #f0c25c; --warn-bg: #2f260f; --left: #cfa8fa; --left-bg: #291c3a; --right: #72cdf0;
    --right-bg: #0f2936 }
}
.note { --tone: var(--soft); --tint: var(--well) }
.bad { --tone: var(--bad); --tint: var(--bad-bg) }
.good { --tone: var(--good); --tint: var(--good-bg) }
.warn { --tone: var(--warn); --tint: var(--warn-bg) }
.left { --tone: var(--left); --tint: var(--left-bg) }
.right { --tone: var(--right); --tint: var(--right-bg) }

* { box-sizing: border-box }
body { max-width: 70rem; margin: 0 auto; padding: 0 1.5rem 3rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 -apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif;
  overflow-wrap: anywhere; font-variant-numeric: tabular-nums; print-color-adjust: exact }
h1, h2, h3, h4, p, ul, dl, dd, pre, figure { margin: 0 }
h1 { font-size: 1.5rem; line-height: 1.25; letter-spacing: -.01em }
h2 { font-size: 1.05rem; margin-bottom: .55rem }
h3, h4 { font-size: 1em }
ul { padding-left: 1.2em }
a { color: var(--link); text-underline-offset: .15em; text-decoration-thickness: 1px }
code, pre { font: .86em/1.55 var(--mono) }
pre, .text { white-space: pre-wrap }
section, main > details, .neutral > details, main > form { margin-top: 1.6rem }
summary { cursor: pointer; font-weight: 600; padding: .2rem 0 }
details:not(.card) > :not(summary), section > .card + * { margin-top: .6rem }
.soft, small, dt, th[scope=col], .legend { color: var(--soft) }
small, dt, th[scope=col], .legend { font-size: .8rem; font-weight: 400 }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: .3rem .6rem }
.spread { justify-content: space-between }
.stack > * + * { margin-top: .6rem }
.stack > form { margin: 1rem 0 }
.stack > section { margin-top: 1.6rem }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: .6rem 1rem }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; overflow: hidden }
.card > * { padding: .7rem 1rem }
.card > * + * { border-top: 1px solid var(--line) }
.card > table, .card > .lines { padding: 0 }
details.card > summary .row { display: inline-flex; margin-left: .5rem }
.card:target { outline: 2px solid var(--link) }
.chip { display: inline-block; padding: .05rem .55rem; border-radius: .8rem; background: var(--tint); color: var(--tone);
  font-size: .8rem; font-weight: 600; overflow-wrap: break-word }
.notice { padding: .6rem 1rem; border: 1px solid var(--tone); border-radius: 10px; background: var(--tint);
  margin-bottom: .6rem; white-space: pre-wrap }
.command { padding: .5rem .75rem; border-radius: 6px; background: var(--well); user-select: all }

body > header { padding: 1rem 0; gap: .4rem 1.5rem }
nav a { padding: .3rem .6rem; border-radius: 6px; color: var(--soft); text-decoration: none; font-weight: 600 }
nav a:hover, nav a[aria-current] { background: var(--line); color: var(--ink) }
.answer { border-color: var(--tone) }
.answer > :first-child { display: flex; gap: 1rem; padding: 1.1rem 1rem; background: var(--tint) }
.answer h1 { color: var(--tone); padding-top: .3rem }
.answer.note h1 { color: var(--ink) }
.sign { flex: none; display: grid; place-items: center; width: 2.5rem; height: 2.5rem; border-radius: 50%;
  background: var(--tone); color: var(--card); font-size: 1.3rem; font-weight: 700 }

table { width: 100%; border-collapse: collapse }
th, td { padding: .4rem .5rem; text-align: left }
tr > :first-child { padding-left: 1rem }
tr > :last-child { padding-right: 1rem }
tbody tr { border-top: 1px solid var(--line) }
th[scope=row] { font-weight: 600 }
.figure { white-space: nowrap }
.scale { width: 30%; padding-right: 1.5rem }
.entry { display: grid; grid-template-columns: 1fr 28%; gap: .2rem 1.5rem; align-items: start }
.text > small { margin-right: .3rem }
.entry .text { margin-top: .2rem }

svg { overflow: visible }
.plot { display: block; width: calc(100% - 12px); height: 28px; margin: 0 6px }
.track { stroke: var(--line); stroke-width: 2 }
.bar { stroke: var(--soft); stroke-dasharray: 3 2 }
.from { --tone: var(--soft) }
.neutral :is(.plot, .legend) { --tone: var(--right) }
.neutral :is(.from, .hollow) { --tone: var(--left) }
.range { stroke: var(--tone); stroke-width: 4; stroke-linecap: round; opacity: .5 }
.move { stroke: var(--tone); stroke-width: 2.5; fill: none }
.dot { fill: var(--tone); stroke: var(--tone); stroke-width: 1.8 }
.from .dot, .hollow { fill: var(--card) }
.legend { gap: .1rem 1rem }
.legend svg { width: 18px; height: 12px; margin-right: .2rem; vertical-align: -1px }
.ends { display: flex; justify-content: space-between; padding: 0 2px }
.trend { display: block; width: calc(100% - 2.6rem); height: 110px; margin: 1.2rem .5rem .6rem 2.1rem }
.trend text { fill: var(--soft); font-size: 11px; text-anchor: end }
.trend :is(.move, .track) { stroke-width: 1.5 }
.trend .range { opacity: .25 }
svg text.star { fill: var(--left); font-size: 13px; text-anchor: middle }
.charts { grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)) }
.charts.wide { grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)) }
.promotion { stroke: var(--left); stroke-width: 1.5 }

.phrases { display: flex; flex-wrap: wrap; gap: .2rem 2.2rem }
.lines h3 { padding: .4rem 1rem; background: var(--well) }
.lines { display: grid; grid-template-columns: auto 1fr }
.lines > * { grid-column: 1 / -1 }
.lines > div { display: grid; grid-template-columns: subgrid; padding: .05rem 1rem; font: .86em/1.6 var(--mono); white-space: pre-wrap;
  background: var(--tint) }
.lines b { padding-right: 1em; color: var(--tone) }
.lines .kept { color: var(--soft); background: none }
.reply { padding: .55rem .75rem; border-radius: 6px; background: var(--well) }
del, ins, mark { border-radius: 3px; color: var(--tone); background: var(--tint); text-decoration-thickness: 1px }
ins, mark { font-weight: 600; text-decoration-line: underline; text-underline-offset: .2em }

label > :is(input, select) { margin-left: .25rem }
label { color: var(--soft); font-size: .86rem }
input, select, button { font: inherit; max-width: 100%; padding: .3rem .65rem; border: 1px solid var(--soft);
  border-radius: 6px; background: var(--card); color: var(--ink) }
input[type=checkbox] { width: 1.1rem; height: 1.1rem; vertical-align: middle }
button { cursor: pointer; font-size: .86rem; font-weight: 600; white-space: nowrap }
button:hover { background: var(--line) }
button.primary { background: var(--ink); color: var(--card) }

@media screen and (max-width: 44rem) {
  body { padding: 0 .75rem 2rem }
  h1 { font-size: 1.2rem }
  nav.row { gap: 0; font-size: .82rem }
  nav a { padding: .4rem }
  .sign { width: 2rem; height: 2rem; font-size: 1.05rem }
  .answer > :first-child { gap: .7rem }
  .entry { grid-template-columns: 1fr }
  thead { display: none }
  tbody tr { display: flex; flex-wrap: wrap; align-items: center; gap: .15rem .9rem; padding: .6rem 1rem }
  tbody tr:first-child { border-top: 0 }
  tbody tr > :nth-child(n) { padding: 0 }
  th[scope=row] { flex: 1 1 75% }
  td:empty { display: none }
  td[data-label]::before { content: attr(data-label) " "; color: var(--soft); font-size: .8rem }
  .scale { width: 100%; order: 1 }
}
@media print {
  @page { margin: 14mm }
  :root { font-size: 12px }
  body { padding: 0; background: none; font-size: 11px }
  nav, form, button { display: none !important }
  article, tr, figure, .answer { break-inside: avoid }
  h2, summary { break-after: avoid }
  details::details-content { content-visibility: visible }
  a { color: inherit }
}
`;
