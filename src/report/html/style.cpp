#include "report/html/style.h"

namespace shmemtune::html {
namespace {

// Colour only repeats what a shape, a dash or a word says. That of the series is Okabe and Ito's.
constexpr std::string_view style_rules = R"css(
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
.flag { white-space: nowrap; }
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

figure { margin: 1.2rem 0; font-size: .85rem; }
figcaption { margin-top: .4rem; color: var(--soft); }
figure svg { overflow: visible; }
figure text { fill: var(--soft); font-size: 12px; }
.s0 { color: var(--c0); }
.s1 { color: var(--c1); --dash: 8 4; }
.s2 { color: var(--c2); --dash: 2 3; }
.s3 { color: var(--c3); --dash: 9 3 2 3; }
.s4 { color: var(--c4); --dash: 14 4; }
.s5 { color: var(--c5); --dash: 4 6; }
.derived { color: var(--ink); }
.failure { color: var(--error); }
.line, .whisker, .marker { stroke: currentColor; stroke-width: 1.5; fill: none; }
.line { stroke-dasharray: var(--dash); vector-effect: non-scaling-stroke; stroke-linejoin: round; }
.whisker { stroke-width: 1.2; }
.marker { fill: currentColor; }
.s1 .marker, .s3 .marker, .s5 .marker { fill: var(--page); }
.failure .marker { stroke-width: 2.2; }
.grid { stroke: var(--grid); }
.frame { fill: none; stroke: var(--rule); }
.reference { stroke: var(--soft); stroke-width: 1.2; }
.shade { fill: var(--soft); opacity: .12; }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1.2rem; margin: .3rem 0; }
.legend > span { min-width: 0; }
.legend svg, .tip svg { width: 30px; height: 10px; margin-right: .4rem; }
.plot { position: relative; height: 17rem; margin: .6rem 1.2rem 1.5rem 3.8rem; }
.plot.staged { margin-top: 1.5rem; }
.plot > svg { width: 100%; height: 100%; }
.x-title { color: var(--soft); text-align: center; }
.stage { position: absolute; bottom: 100%; overflow: hidden; text-overflow: ellipsis;
  white-space: nowrap; text-align: center; color: var(--soft); font-size: 12px; }
.at { position: absolute; top: 0; height: 100%; }
.at:hover { background: #8883; }
.tip { display: none; position: absolute; z-index: 1; top: .3rem; max-width: 50%;
  padding: .3rem .6rem; border: 1px solid var(--soft); border-radius: 4px; background: var(--page);
  pointer-events: none; font-variant-numeric: tabular-nums; }
.at:hover + .tip { display: block; }
.rows { display: grid; grid-template-columns: fit-content(35%) 1fr fit-content(30%);
  column-gap: 1.2rem; align-items: center; margin-top: .3rem; overflow-wrap: anywhere; }
.rows > svg { width: 100%; height: 1.7rem; }
.rows .whisker { stroke-width: 2; }
.bar { fill: currentColor; opacity: .75; }
.rows .whisker.over { stroke: var(--ink); }

.sheets { display: flex; flex-wrap: wrap; gap: .8rem 1.5rem; }
.sheets > div { flex: 0 1 calc(50% - .75rem); min-width: min(21rem, 100%); break-inside: avoid; }
.sheets svg { display: block; width: 100%; margin-top: .2rem; }
.sheets > div > span { color: var(--soft); }
.sheets text { font-size: 11px; }
.domain { fill: var(--panel); stroke: var(--soft); }
.domain.unplaced { fill: none; stroke-dasharray: 2 4; }
.cluster { fill: var(--page); stroke: var(--rule); }
.bus { fill: none; stroke: var(--soft); stroke-width: 1.5; }
.device rect { fill: var(--page); stroke: var(--soft); }
.device.used rect { stroke: var(--ink); stroke-width: 1.6; }
.device .name { fill: var(--ink); font-size: 12px; }
.device.used .name { font-weight: 700; }
.device.left-out rect { stroke-dasharray: 3 3; }
.device.left-out .name { fill: var(--soft); text-decoration: line-through; }
.link { color: var(--c0); }
.link.far { color: var(--c1); }
.link path { fill: none; stroke: currentColor; stroke-width: 2; }
.link.far path { stroke-dasharray: 6 3; }
.link:hover path { stroke-width: 4; }
.link text { fill: currentColor; font-weight: 700; stroke: var(--page); stroke-width: 3;
  paint-order: stroke; }

@media screen and (max-width: 40rem) {
  .minor, .stage.minor { display: none; }
  .sheets > div { flex-grow: 1; }
  .tip { max-width: 65%; }
}
@media print {
  body { max-width: none; padding: 0; font-size: 10pt; }
  nav { display: none; }
  h2, h3, h4 { break-after: avoid; }
  tr, li, figure { break-inside: avoid; }
  figure:has(.sheets) { break-inside: auto; }
  .sheets > div { min-width: 0; }
  .scroll, pre { overflow: visible; }
  table { font-size: 8pt; }
  th, td { padding: .15rem .35rem; white-space: normal; }
  td.long { min-width: 0; }
  pre { white-space: pre-wrap; overflow-wrap: anywhere; }
  .diff code { width: auto; }
}
)css";

}  // namespace

std::string_view style_sheet() {
    return style_rules;
}

}  // namespace shmemtune::html
