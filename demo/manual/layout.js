// The frame round each page of the manual. Every address is relative, for any sub-path.
import { posix } from 'node:path';
import { escape } from './markdown.js';

export const SEARCH_PAGE = 'search/index.html';

/** The address of one published file, as another links to it. */
export const hrefOf = (from, to) =>
  posix.relative(posix.dirname(`/m/${from}`), posix.join('/m', to));

const link = (href, words, more = '') => `<a href="${escape(href)}"${more}>${escape(words)}</a>`;

function contents(page, entries) {
  const outline = page.sections
    .filter(({ depth }) => depth === 2)
    .map(({ anchor, heading }) => `<li>${link(`#${anchor}`, heading)}</li>`)
    .join('');
  const item = ({ path, title }) =>
    path === page.path
      ? `<li>${link(hrefOf(path, path), title, ' aria-current="page"')}${outline && `<ul>${outline}</ul>`}</li>`
      : `<li>${link(hrefOf(page.path, path), title)}</li>`;
  return [...new Set(entries.map(({ group }) => group))]
    .map((group) => {
      const items = entries.filter((entry) => entry.group === group).map(item);
      return `${group ? `<h2>${escape(group)}</h2>` : ''}<ul>${items.join('')}</ul>`;
    })
    .join('\n');
}

function neighbours({ path }, entries) {
  const at = entries.findIndex((entry) => entry.path === path);
  if (at < 0) return '';
  const step = (entry, rel, word) =>
    entry
      ? `<a rel="${rel}" href="${hrefOf(path, entry.path)}"><small>${word}</small> ${escape(entry.title)}</a>`
      : '';
  return `<nav class="steps" aria-label="Previous and next">${step(entries[at - 1], 'prev', 'Previous')}${step(entries[at + 1], 'next', 'Next')}</nav>`;
}

/** @param entries The `path`, `title` and `group` of each page, in the order of reading. */
export function layOut(page, entries) {
  const to = (path) => hrefOf(page.path, path);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escape(page.title)} · Threadkeep</title>
<link rel="icon" href="${to('../icon.svg')}">
<link rel="stylesheet" href="${to('../base.css')}">
<link rel="stylesheet" href="${to('manual.css')}">
<header class="bar">
  <a class="skip" href="#_text">Skip to the text</a>
  <a class="brand" href="${to('index.html')}"><img src="${to('../icon.svg')}" alt="" width="26" height="26">Threadkeep</a>
  <form role="search" action="${to(SEARCH_PAGE)}">
    <input type="search" name="q" aria-label="Search the manual" placeholder="Search the manual" autocomplete="off">
    <button>Search</button>
  </form>
  <nav aria-label="Site"><a class="to-contents" href="#_contents">Contents</a><a href="${to('../index.html')}">Demo</a></nav>
</header>
<div class="manual">
<main id="_text">
${page.html}
${neighbours(page, entries)}
</main>
<nav id="_contents" aria-label="Contents">
${contents(page, entries)}
</nav>
</div>
<script type="module" src="${to('contents.js')}"></script>
</html>
`;
}
