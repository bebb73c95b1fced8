#pragma once

#include <string_view>

namespace resize_fix {

constexpr std::string_view kHtmlStyle = R"(
:root { color-scheme: light dark; --page: #fff; --text: #1c2128; --dim: #57606a; --line: #d0d7de;
  --panel: #f6f8fa; --good: #116329; --fair: #7d4e00; --bad: #b3121f; --link: #0550ae }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --text: #e6edf3; --dim: #9ba6b2; --line: #30363d; --panel: #161b22;
    --good: #56d364; --fair: #e3b341; --bad: #ff7b72; --link: #79c0ff }
}
body { margin: 0 auto; max-width: 68rem; padding: 1rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { display: flex; flex-direction: column }
main > * { min-width: 0 }
#overview { order: -1; margin-bottom: 1rem }
h1 { font-size: 1.4rem; margin: .5rem 0 }
h2 { font-size: 1.1rem; display: inline }
h3 { font-size: 1rem; margin: 1.5rem 0 .5rem }
p { margin: .3rem 0 }
a { color: var(--link) }
summary { cursor: pointer }
main > details { border-top: 1px solid var(--line); padding: .6rem 0 }
.dim, figcaption, footer { color: var(--dim) }
.correct, .clean, .fixed { color: var(--good) }
.fixable, .warning { color: var(--fair) }
.unfixable, .error, .faulty, .failed, .differs { color: var(--bad) }
.note { color: var(--link) }
.scrolls { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; border-bottom: 1px solid var(--line); text-align: left;
  white-space: nowrap }
thead th { color: var(--dim); font-weight: 500; vertical-align: bottom }
.survey th, .survey td { white-space: normal; overflow-wrap: break-word }
.survey code { margin-left: .5rem; color: var(--dim); font-size: .8rem; font-weight: 400; white-space: nowrap; display: inline-block }
.grid tbody th { white-space: normal; font-weight: 400; min-width: 11rem }
.nodes th, .nodes td { white-space: normal; min-width: 6rem }
.grid td { padding: .25rem .2rem; text-align: center; font-weight: 600 }
.grid thead th + th { writing-mode: vertical-rl; transform: rotate(180deg); padding: .4rem .2rem;
  border: 0; vertical-align: middle }
.card { background: var(--panel); border: 1px solid var(--line); border-radius: 6px;
  padding: .6rem .8rem; margin: .6rem 0 }
.pictures { display: grid; grid-template-columns: repeat(4, minmax(0, 14rem)); gap: .6rem;
  margin: .5rem 0 }
figure { margin: 0 }
figcaption { font-size: .85rem }
img { display: block; width: 100%; height: auto; aspect-ratio: 1; image-rendering: pixelated;
  outline: 1px solid var(--line) }
.plot { display: block; width: 100%; max-width: 48rem; fill: var(--dim); font-size: 12px }
.plot .rule { stroke: var(--line) }
.plot .good { stroke: var(--good); stroke-width: 5 }
.plot .bad { stroke: var(--bad); stroke-width: 5 }
.plot .mark { stroke: var(--bad); stroke-dasharray: 2 3 }
.plot .first { stroke-width: 2; stroke-dasharray: none }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(16rem, 100%), 1fr)); gap: .6rem }
.graph { display: block; max-width: 100%; font-size: 12px; text-anchor: middle; fill: var(--text) }
.graph path { fill: none; stroke: var(--dim) }
.graph .node { fill: var(--page); stroke: var(--link) }
.graph .tensor { fill: var(--panel) }
pre { white-space: pre-wrap; font-size: .8rem }
footer { margin-top: 2rem; font-size: .85rem }
th small { display: block; color: var(--dim); font-weight: 400 }
@media (max-width: 40rem) {
  body { font-size: 14px; padding: .6rem }
  th, td { padding: .25rem .35rem }
  .pictures { grid-template-columns: repeat(2, minmax(0, 1fr)) }
  .survey code { display: block; margin: 0 }
}
)";

}  // namespace resize_fix
