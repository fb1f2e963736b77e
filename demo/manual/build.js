// Publishes README.md, docs/*.md and the Markdown that they link to, as static pages.
import { statSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hrefOf, layOut, SEARCH_PAGE } from './layout.js';
import { readMarkdown } from './markdown.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const FRONT = 'docs/README.md';
const IS_ELSEWHERE = /^([a-z][a-z\d+.-]*:|\/|#)/i;

const SEARCH = {
  path: SEARCH_PAGE,
  title: 'Search',
  sections: [],
  html: `<h1>Search</h1>
<noscript><p>Search needs JavaScript.</p></noscript>
<p id="count" role="status"></p>
<ol id="results"></ol>
<script type="module" src="search.js"></script>`,
};

/** Where a file of the repository is published. */
const pathOf = (file) =>
  (file.startsWith('docs/') ? file.slice('docs/'.length) : `project/${file}`)
    .replace(/README\.md$/, 'index.md')
    .replace(/\.md$/, '.html');

/** The file of the repository that a relative link leads to, and its anchor. */
function targetOf(file, href) {
  const [, path, hash] = /^([^#]*)(.*)/.exec(href);
  return [posix.join(posix.dirname(file), decodeURI(path)), hash];
}

/** Gives the pages by their files, and the other files of `docs` that they use. */
async function readPages() {
  const names = (await readdir(join(ROOT, 'docs'))).filter((name) => name.endsWith('.md')).sort();
  const files = new Set(['README.md', ...names.map((name) => `docs/${name}`)]);
  const pages = new Map();
  const assets = new Set();
  for (const file of files) {
    const path = pathOf(file);
    const page = readMarkdown(await readFile(join(ROOT, file), 'utf8'), (href) => {
      if (IS_ELSEWHERE.test(href)) return href;
      const [target, hash] = targetOf(file, href);
      const found = statSync(join(ROOT, target), { throwIfNoEntry: false });
      const isPage = target.endsWith('.md') && !target.startsWith('../');
      if (!found) console.warn(`${file} links to ${href}, which does not exist.`);
      else if (isPage) files.add(target);
      else if (found.isFile() && target.startsWith('docs/')) assets.add(target);
      // Source code is not published, so a link to it is left as its words.
      else return undefined;
      return hrefOf(path, pathOf(target)) + hash;
    });
    pages.set(file, { ...page, path, title: page.sections[0]?.heading ?? file });
  }
  return { pages, assets };
}

/** The front page, then what it links to, under its own headings and words, and then the rest. */
function listPages(pages) {
  const entries = new Map();
  function add(file, title, group) {
    const { path } = pages.get(file) ?? {};
    if (path && !entries.has(path)) entries.set(path, { path, title, group });
  }
  const front = pages.get(FRONT);
  add(FRONT, front.title);
  // A link in the opening words gives way to one under a heading.
  const links = front.links.toSorted((one, other) => !one.under - !other.under);
  for (const { href, text, under } of links) {
    const [file, hash] = targetOf(FRONT, href);
    // The words of a link to a section do not name its page.
    if (!hash)
      add(
        file,
        text.replace(/^./, (first) => first.toUpperCase()),
        under,
      );
  }
  for (const [file, { title }] of pages) add(file, title, 'More');
  const listed = [...entries.values()];
  const groups = listed.map(({ group }) => group);
  return listed.sort((one, other) => groups.indexOf(one.group) - groups.indexOf(other.group));
}

function sectionsOf({ path, title, sections }) {
  return sections.map(({ depth, anchor, heading, text }, at) => {
    const parent = depth > 2 && sections.slice(0, at).findLast((each) => each.depth === 2);
    return {
      id: hrefOf(SEARCH_PAGE, path) + (at > 0 ? `#${anchor}` : ''),
      within: at > 0 ? [title, parent?.heading].filter(Boolean).join(' › ') : '',
      heading,
      text: text.trim(),
    };
  });
}

/** The search library as one module, under its licence. */
async function readLibrary() {
  const folder = join(ROOT, 'node_modules/minisearch');
  const [licence, code] = await Promise.all(
    ['LICENSE.txt', 'dist/es/index.js'].map((name) => readFile(join(folder, name), 'utf8')),
  );
  return `/*\n${licence}*/\n${code.replace(/^\/\/# sourceMappingURL.*/m, '')}`;
}

/** `folder` is inside the built demo, whose styles and icon the manual shares. */
export async function buildManual(folder) {
  async function write(path, content) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  const { pages, assets } = await readPages();
  const entries = listPages(pages);
  await cp(fileURLToPath(new URL('public', import.meta.url)), folder, { recursive: true });
  for (const page of [...pages.values(), SEARCH]) await write(page.path, layOut(page, entries));
  for (const file of assets) await write(pathOf(file), await readFile(join(ROOT, file)));
  await write('search/sections.json', JSON.stringify([...pages.values()].flatMap(sectionsOf)));
  await write('search/minisearch.js', await readLibrary());
}
