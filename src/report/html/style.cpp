#include "report/html/style.h"

namespace shmemtune::html {

// Colour only repeats what a shape, a dash or a word says. That of the series is Okabe and Ito's.
std::string_view style_sheet() {
    return R"css(
:root { color-scheme: light; --page: #fff; --ink: #1b1f24; --soft: #57606a; --rule: #d3d9df;
  --grid: #e9edf0; --panel: #f5f7f9; --accent: #0067a5; --error: #b3261e; --warning: #8a5a00;
  --added: #dff3e4; --removed: #fde4e1;
  --c0: #0072b2; --c1: #c85200; --c2: #00855f; --c3: #b0568b; --c4: #997000; --c5: #4b5563; }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #14171b; --ink: #e3e7eb; --soft: #a0a9b3; --rule: #3d444d;
    --grid: #272c33; --panel: #1d2127; --accent: #6cbcf0; --error: #ff8d85; --warning: #e8b84a;
    --added: #16351f; --removed: #44201e;
    --c0: #56b4e9; --c1: #f59a4e; --c2: #35c79c; --c3: #e39ac4; --c4: #e6d84a; --c5: #b8c0ca; }
}
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
body { margin: 0 auto; padding: 1.5rem 1rem 4rem; max-width: 60rem; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, "Segoe UI", Roboto, Helvetica, Arial, sans-serif;
  overflow-wrap: break-word; }
header { display: flex; flex-wrap: wrap; align-items: baseline; justify-content: space-between;
  column-gap: 1rem; margin-bottom: .8rem; }
header p { margin: 0; color: var(--soft); }
h1 { margin: 0; font-size: 1.6rem; min-width: 0; }
h2 { margin: 2rem 0 .6rem; padding-bottom: .2rem; font-size: 1.2rem;
  border-bottom: 1px solid var(--rule); }
h3, h4 { margin: 1.4rem 0 .4rem; font-size: 1rem; }
p, ul { margin: .6rem 0; }
ul { padding-left: 1.3rem; }
li { margin: .25rem 0; }
a { color: var(--accent); }
code { font: .88em/1.5 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
:not(pre) > code { padding: .05em .25em; border-radius: 3px; background: var(--grid); }
.answer { padding: .3rem 1rem; border-left: 4px solid var(--accent); background: var(--panel); }

nav { margin: 1rem 0; font-size: .88rem; }
nav a { margin-left: .7rem; text-decoration: none; }
nav a:hover { text-decoration: underline; }
nav .level3 { display: none; }
nav .badge { padding: 0; border: 0; background: none; color: var(--tone); }
@media screen and (min-width: 78rem) {
  body:has(nav) { max-width: 76rem; padding-left: 17rem; }
  body:has(nav) nav { position: fixed; top: 1.2rem; bottom: 0; width: 14.5rem;
    margin-left: -16rem; overflow-y: auto; }
  body:has(nav) nav a { display: block; margin: .3rem 0; }
  body:has(nav) nav .level3 { margin: .1rem 0 .1rem .9rem; color: var(--soft); }
}

.error { --tone: var(--error); }
.warning { --tone: var(--warning); }
.note { --tone: var(--soft); }
.badge { padding: .1em .45em; border: 2px solid var(--tone); border-radius: 4px; color: var(--tone);
  font-size: .75rem; font-weight: 700; text-transform: uppercase; white-space: nowrap; }
.badge.error { background: var(--tone); color: var(--page); }
nav .badge.error { background: none; color: var(--tone); }
.badge.note { border: 1px dotted; font-weight: 400; }
.badge.error::before { content: "\d7\a0"; }
.badge.warning::before { content: "!\a0"; }
code.id { padding: 0; background: none; font-weight: 700; }
.finding { margin: .6rem 0 .6rem -1.3rem; padding: .1rem 0 .1rem .8rem; list-style: none;
  border-left: 2px dotted var(--tone); }
.finding.warning { border-left: 5px double var(--tone); }
.finding.error { border-left: 5px solid var(--tone); }

.scroll { margin: .8rem 0; overflow-x: auto; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; text-align: left; vertical-align: top; }
th { border-bottom: 2px solid var(--rule); vertical-align: bottom; }
td { border-bottom: 1px solid var(--grid); white-space: nowrap; }
td.long { min-width: 13rem; white-space: normal; overflow-wrap: anywhere; }
tbody tr:hover { background: var(--panel); }

pre { margin: .7rem 0; padding: .6rem .8rem; overflow-x: auto; border: 1px solid var(--rule);
  border-radius: 5px; background: var(--panel); tab-size: 4; }
pre.whole code { -webkit-user-select: all; user-select: all; cursor: copy; }
.comment { color: var(--soft); }
.diff { padding: .4rem 0; }
.diff code { display: block; width: max-content; min-width: 100%; }
.diff span { display: block; padding-right: .8rem; }
.diff span::before { content: attr(data-lines); margin-right: .6rem; padding-right: .6rem;
  border-right: 1px solid var(--rule); color: var(--soft); font-weight: 400; }
.diff .file, .diff .hunk { color: var(--soft); }
.diff .hunk { background: var(--grid); }
.diff .added { background: var(--added); font-weight: 700; box-shadow: inset 4px 0 var(--c2); }
.diff .removed { background: var(--removed); font-style: italic; }

@media print {
  body { max-width: none; padding: 0; font-size: 10pt; }
  nav { display: none; }
  h2, h3, h4 { break-after: avoid; }
  tr, li, figure { break-inside: avoid; }
  .scroll, pre { overflow: visible; }
  table { font-size: 8pt; }
  th, td { padding: .15rem .35rem; white-space: normal; }
  td.long { min-width: 0; }
  pre { white-space: pre-wrap; overflow-wrap: anywhere; }
  .diff code { width: auto; }
}
)css";
}

}  // namespace shmemtune::html
