#pragma once

#include <string_view>

#include "scena/core/config.hpp"

/// The scripts that pages carry within them. They move users' text only as text, never as markup.

namespace scena::inline SCENA_ABI {

namespace detail {

inline constexpr std::string_view page_script = R"js(
for (const figure of document.querySelectorAll('figure')) {
  const svg = figure.querySelector('svg'), title = figure.querySelector('h3').textContent;
  svg.setAttribute('aria-label', title);
  figure.querySelector('button').onclick = () => {
    const markup = new XMLSerializer().serializeToString(svg);
    const link = document.createElement('a');
    link.href = URL.createObjectURL(new Blob([markup], {type: 'image/svg+xml'}));
    link.download = title.replace(/\W+/g, '-') + '.svg';
    link.click();
  };
}
const byName = new Intl.Collator('en', {numeric: true}).compare;
// Also of "1,200", "3e-20", "12 of 40" and "under 0.1%". Anything else is NaN.
const numberIn = text =>
  Number(text.replace(/^under .*/, '0').replace(/( of .*|%)$/, '').replaceAll(',', '') || NaN);
for (const box of document.querySelectorAll('.table')) {
  const body = box.querySelector('tbody'), rows = [...body.rows];
  const search = box.querySelector('input');
  if (search) search.oninput = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean), exact = [], rest = [];
    for (const row of rows) {
      const text = [...row.cells].map(cell => cell.textContent).join(' ').toLowerCase();
      row.hidden = !words.every(word => text.includes(word));
      const own = row.hidden ? [] : text.split(/[\s,]+/);
      (words.every(word => own.includes(word)) ? exact : rest).push(row);
    }
    body.append(...exact, ...rest);
    box.querySelector('.count').textContent =
      `${rows.filter(row => !row.hidden).length} of these ${rows.length} rows`;
  };
  box.querySelectorAll('th').forEach((heading, column, all) => heading.onclick = () => {
    const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
    for (const other of all) other.removeAttribute('aria-sort');
    heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    body.append(...rows.sort((first, second) => {
      const texts = [first, second].map(row => row.cells[column].textContent);
      const [a, b] = texts.map(numberIn);
      return isNaN(a) - isNaN(b) || sign * (isNaN(a) ? byName(...texts) : a - b);
    }));
  });
}
const tip = document.getElementById('tip');
for (const map of document.querySelectorAll('[data-rows]')) {
  const pick = (lines, share) => {
    const names = lines.split('\n').slice(0, -1);
    return names[Math.floor(share * names.length)] ?? '';
  };
  map.onmouseleave = () => tip.hidden = true;
  map.onmousemove = ({clientX: x, clientY: y}) => {
    const box = map.getBoundingClientRect();
    tip.textContent = pick(map.dataset.rows, (y - box.top) / box.height) + ' \u00d7 ' +
                      pick(map.dataset.columns, (x - box.left) / box.width);
    Object.assign(tip.style, {left: x + 14 + 'px', top: y + 14 + 'px'});
    tip.hidden = false;
  };
}
)js";

/// Reads what `GeneLookup::attributes` writes.
inline constexpr std::string_view lookup_script = R"js(
const make = (tag, ...children) => {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
};
// Rings a gene and its partners in a network, whose marks are titled "NAME: community ...".
function markGenes(svg, gene, partners) {
  svg.querySelector('.marked')?.remove();
  const draw = (parent, tag, attributes) => {
    const node = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const name in attributes) node.setAttribute(name, attributes[name]);
    return node;
  };
  const layer = draw(svg, 'g', {class: 'marked', 'pointer-events': 'none'});
  let found = false;
  for (const title of svg.querySelectorAll('title')) {
    const name = title.textContent.replace(/: community \d+, degree \d+$/, ''), own = name === gene;
    if (name === title.textContent || !(own || partners.includes(name))) continue;
    const box = title.parentNode.getBBox(), x = box.x + box.width / 2, y = box.y + box.height / 2;
    draw(layer, 'circle', {cx: x, cy: y, r: box.width / 2 + (own ? 6 : 2), fill: 'none',
                           stroke: '#222222', 'stroke-width': own ? 3 : 1});
    if (!own) continue;
    found = true;
    for (const halo of [{stroke: '#fff', 'stroke-width': 5}, {}]) {
      draw(layer, 'text', {x, y: y < 40 ? y + 30 : y - 18, 'text-anchor': x < 60 ? 'start' : 'middle',
                           'font-size': 16, 'font-weight': 'bold', ...halo}).textContent = name;
    }
  }
  return found;
}
for (const box of document.querySelectorAll('.lookup')) {
  const lines = key => box.dataset[key].split('\n').slice(0, -1).map(line => line.split('\t'));
  const notes = lines('notes'), pairs = lines('pairs'), [headings] = lines('headings');
  const genes = lines('genes').map(([note, ...names], at) =>
    ({at, note, names, lower: names.map(name => name.toLowerCase())}));
  const input = box.querySelector('input'), [answer, others] = box.querySelectorAll('p');
  const network = box.nextElementSibling?.querySelector('.network');
  const button = ({names: [name]}) => Object.assign(make('button', name), {
    onclick() { input.value = name; input.oninput(); input.focus(); }});
  input.oninput = () => {
    const typed = input.value.trim(), lower = typed.toLowerCase();
    const where = test => typed ? genes.filter(gene => gene.lower.some(test)) : [];
    const same = where(name => name === lower);
    const gene = same.find(each => each.names[0] === typed) ?? same[0];
    const like = new Set([...same, ...where(name => name.startsWith(lower)),
                          ...where(name => name.includes(lower))]);
    like.delete(gene);
    answer.replaceChildren(...gene ? [make('strong', gene.names[0]), ' ' + notes[gene.note]]
      : typed ? [make('strong', typed), ' was not analysed: no gene here has this name.'] : []);
    others.replaceChildren(...like.size ? ['Similar names:', ...[...like].slice(0, 10).map(button)] : []);
    const rows = gene ? pairs.filter(([a, b]) => +a === gene.at || +b === gene.at)
      .map(([a, b, ...cells]) => [genes[+a === gene.at ? b : a], ...cells]) : [];
    const line = (tag, cells) => make('tr', ...cells.map(cell => make(tag, cell)));
    box.querySelector('.rows').replaceChildren(...rows.length ? [make('table', line('th', headings),
      ...rows.map(([partner, ...cells]) => line('td', [button(partner), ...cells])))] : []);
    if (network && !markGenes(network.ownerSVGElement, gene?.names[0], rows.map(row => row[0].names[0]))
        && rows.length) answer.append(' It is not among the genes drawn.');
    // The gene goes along to the next group's page.
    for (const link of document.querySelectorAll('nav a')) link.hash = encodeURIComponent(typed);
  };
  input.value = new URLSearchParams('gene=' + location.hash.slice(1)).get('gene');
  if (input.value) input.oninput();
}
)js";

}  // namespace detail

}  // namespace scena::inline SCENA_ABI
