// Finds sections of the manual as the reader types. The address keeps the query, for Back.
import MiniSearch from './minisearch.js';

const MAX_RESULTS = 30;
const EXCERPT = { before: 60, length: 220 };

const field = document.querySelector('[name=q]');
const [count, results] = ['count', 'results'].map((id) => document.getElementById(id));

const index = new MiniSearch({
  fields: ['heading', 'within', 'text'],
  storeFields: ['heading', 'within', 'text'],
  // The default would keep the brackets of a tag or the sign of an attribute with the word.
  tokenize: (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [],
  searchOptions: { boost: { heading: 4, within: 1.5 }, prefix: true, combineWith: 'AND' },
});

function create(tag, children, properties) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** The words round the first match, with each match marked. Terms hold only letters and digits. */
function excerptOf({ text, terms }, query) {
  const longestFirst = terms.toSorted((one, other) => other.length - one.length);
  const matches = new RegExp(`(?<![\\p{L}\\p{N}])(${longestFirst.join('|')})`, 'iu');
  const exact = text.toLowerCase().indexOf(query.toLowerCase());
  const found = exact < 0 ? text.search(matches) : exact;
  const start = found > EXCERPT.before ? text.indexOf(' ', found - EXCERPT.before) + 1 : 0;
  const from = start > found ? Math.max(found, 0) : start;
  const end = from + EXCERPT.length;
  return `${from > 0 ? '…' : ''}${text.slice(from, end)}${end < text.length ? '…' : ''}`
    .split(matches)
    .map((piece, at) => (at % 2 ? create('mark', [piece]) : piece));
}

function describe({ length }, query) {
  if (!query) return 'Type what you are looking for.';
  if (length > MAX_RESULTS) return `The best ${MAX_RESULTS} of ${length} results for “${query}”`;
  return `${length || 'No'} ${length === 1 ? 'result' : 'results'} for “${query}”`;
}

function search() {
  const query = field.value.trim();
  const exact = index.search(query);
  const hits = exact.length > 0 ? exact : index.search(query, { fuzzy: 0.25 });
  // A name such as `user-id` is several words to the index, and belongs first where it is whole.
  const isWhole = ({ heading, text }) =>
    `${heading} ${text}`.toLowerCase().includes(query.toLowerCase());
  hits.sort((one, other) => isWhole(other) - isWhole(one));
  count.textContent = describe(hits, query);
  results.replaceChildren(
    ...hits
      .slice(0, MAX_RESULTS)
      .map((hit) =>
        create('li', [
          create('small', [hit.within]),
          create('a', [hit.heading], { href: hit.id }),
          create('p', excerptOf(hit, query)),
        ]),
      ),
  );
}

field.value ||= new URLSearchParams(location.search).get('q') ?? '';
count.textContent = 'Searching…';
try {
  index.addAll(await (await fetch('sections.json')).json());
  search();
  field.addEventListener('input', search);
  // Browsers limit how often the address may change, so it waits until the field is left.
  field.addEventListener('change', () =>
    history.replaceState(null, '', `?${new URLSearchParams({ q: field.value })}`),
  );
} catch (error) {
  count.textContent = 'The search did not load. Check your connection, and reload.';
  console.error(error);
}
