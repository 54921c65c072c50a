#pragma once

#include <string_view>

#include "scena/core/config.hpp"

namespace scena::inline SCENA_ABI {

namespace detail {

/// Dark mode recolours the figures from here, so that a saved one stays black on white.
inline constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --ink: #1d2329; --faint: #55606b; --page: #f4f6f8; --card: #fff;
        --rule: #dde2e7; --link: #0063a0 }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e3e7eb; --faint: #a3adb7; --page: #14181c; --card: #1e242a; --rule: #38414a;
          --link: #6cbcf0 }
  svg, svg [fill='#222222'] { fill: var(--ink) }
  svg [stroke='#222222'] { stroke: var(--ink) }
  svg > rect:first-child { fill: var(--card) }
  svg [stroke='#fff'] { stroke: var(--card) }
  svg [stroke='#e8ebee'] { stroke: var(--rule) }
  svg [stroke='#667'] { stroke: #aab }
  svg [fill='#332288'] { fill: #8877ee }
  svg [stroke='#332288'] { stroke: #8877ee }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page); margin: 0 }
main { max-width: 1160px; margin: 0 auto; padding: 24px 20px 60px; overflow-wrap: anywhere }
h1 { font-size: 26px; line-height: 1.25; margin: 0 0 8px }
h2 { font-size: 19px; margin: 36px 0 10px }
h3 { font-size: 15px; margin: 0; flex: 1 1 12em }
p { max-width: 860px; margin: 8px 0 }
a { color: var(--link) }
code { font-size: 13px; white-space: pre-wrap; user-select: all }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; margin: 12px 0 }
nav [aria-current] { color: inherit; font-weight: 600; text-decoration: none }
:focus-visible { outline: 2px solid var(--link); outline-offset: 1px }
.verdict { max-width: none; background: var(--card); border-left: 5px solid #a6adb4;
           padding: 12px 16px; margin: 14px 0; font-size: 16px }
.good { border-color: #0072b2 }
.poor { border-color: #d55e00 }
dl { display: flex; flex-wrap: wrap; gap: 10px; margin: 14px 0 }
dl div, figure, .table, .lookup { background: var(--card); border: 1px solid var(--rule);
                                  border-radius: 6px }
dl div { padding: 8px 16px; display: flex; flex-direction: column-reverse }
dt, figcaption, .count { color: var(--faint); font-size: 13px }
dd { margin: 0; font-size: 20px; font-weight: 600 }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(460px, 100%), 1fr));
           gap: 14px; margin: 12px 0; align-items: start }
figure { margin: 0; padding: 12px 14px; min-width: 0 }
figure.wide { grid-column: 1 / -1 }
.drawing { overflow-x: auto }
figure svg { display: block; max-width: 100%; height: auto; margin: 6px auto }
header { display: flex; flex-wrap: wrap; gap: 4px 12px; align-items: baseline }
button, input { font: inherit; font-size: 13px; color: inherit; background: var(--card);
                border: 1px solid #8b959f; border-radius: 4px; padding: 2px 8px }
button, summary { cursor: pointer }
table button { font: inherit; border: 0; padding: 0; text-align: left }
td button { color: var(--link) }
.table, .lookup { margin: 12px 0; padding: 12px 14px }
.lookup h3 { flex: none }
.lookup input { font-size: 16px; flex: 1 1 10em; min-width: 0; max-width: 22em }
.lookup p { max-width: none }
.lookup p:empty, .rows:empty { display: none }
.lookup p button { margin: 2px 0 2px 6px }
.rows { max-height: 420px; overflow: auto; margin-top: 8px }
table { border-collapse: collapse; width: 100%; font-size: 13.5px; overflow-wrap: normal }
th, td { text-align: left; vertical-align: top; padding: 3px 12px 3px 2px;
         border-bottom: 1px solid var(--rule); font-variant-numeric: tabular-nums }
th { position: sticky; top: 0; background: var(--card); white-space: nowrap }
th[aria-sort=ascending]::after { content: " \2191" }
th[aria-sort=descending]::after { content: " \2193" }
td.long { min-width: 18em }
#tip { position: fixed; background: var(--ink); color: var(--card); padding: 2px 8px;
       border-radius: 4px; font-size: 13px; pointer-events: none }
@media (max-width: 600px) {
  main { padding: 14px 8px 40px }
  figure, .table, .lookup { padding: 8px 6px }
  figure.wide svg { max-width: 760px }
}
@media print { header button, input, .lookup { display: none } .rows { max-height: none } }
)css";

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
