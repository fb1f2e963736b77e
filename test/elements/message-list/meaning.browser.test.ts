import { expect, nextFrame } from '@open-wc/testing';
import fc from 'fast-check';
import { Locale } from '../../../src/elements/localize/locale.js';
import { spokenText } from '../../../src/elements/message-list/announcer.js';
import { markWords } from '../../../src/elements/message-list/found-words.js';
import { plainText } from '../../../src/markdown/written-forms.js';
import { missing, replies } from '../../markdown/replies.js';
import { until } from '../../support/builders.js';
import { stage, view } from '../staged-conversation.js';

/** Each "#" becomes a number of its own. */
const WIDE = [
  'So the total is $# + # + # + # + # + # = #$ units.',
  'It is $\\left(\\frac{# + # + # + # + # + #}{#}\\right)$ in all.',
  '$$\n\\begin{pmatrix} # & # & # & # & # & # \\\\ # & # & # & # & # & # \\end{pmatrix}\n$$',
  '| Plan | Why | When |\n|-|-|-|\n| # | It suits a team of # that ships daily | After # days at the most |',
  `\`\`\`js\nconst total = ${'# + '.repeat(12)}#;\n\`\`\``,
  `### ${'Donaudampfschiff'.repeat(5)} #\n\n- \`${'path/'.repeat(20)} #\``,
  '> 1. > - المجموع هو $# + # + # + # + # = #$ وحدة',
];

const answers = fc
  .tuple(replies, fc.shuffledSubarray(WIDE, { minLength: 2 }))
  .map(([{ text, words }, wide]) => {
    const all = [];
    const number = () => (all.push(String(70_000 + all.length)), all.at(-1));
    const opening = wide.join('\n\n').replace(/(?<!#)#(?!#)/g, number);
    return { text: `${opening}\n\nThen\n\n${text}`, words: [...all, ...words] };
  });

function* rangesOf(words, root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  // Code colours may divide a word among nodes.
  const text = nodes.map(({ data }) => data).join('');
  const pointAt = (offset): [Text, number] => {
    let index = 0;
    while (offset >= nodes[index].length) offset -= nodes[index++].length;
    return [nodes[index], offset];
  };
  for (const word of words) {
    const range = new Range();
    const [last, offset] = pointAt(text.indexOf(word) + word.length - 1);
    range.setStart(...pointAt(text.indexOf(word)));
    range.setEnd(last, offset + 1);
    yield range;
  }
}

/** Scrolls only what a visitor can, and then says whether anything still clips the range. */
function canBeSeen(range) {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    const { overflowX, contain } = getComputedStyle(box);
    if (!box.clientWidth || (overflowX === 'visible' && contain === 'none')) continue;
    const edges = box.getBoundingClientRect();
    if (overflowX === 'auto') box.scrollBy(range.getBoundingClientRect().left - edges.left - 4, 0);
    const { left, right, width } = range.getBoundingClientRect();
    if (!width || left < edges.left - 1 || right > edges.right + 1) return false;
  }
  return true;
}

async function narrow(text) {
  const staged = await stage();
  staged.box.style.width = '320px';
  const show = async (id, reply) => {
    await staged.set({ turns: [view(id, 'Go', reply)] });
    await until(() => staged.one(`[data-turn="${id}"]`) && !staged.one('[data-tex] > code'));
  };
  await show('first', text);
  const spoken = () => spokenText(staged.one('.turn'), new Locale('en'));
  return { ...staged, show, spoken };
}

describe('An answer at 320 px', () => {
  afterEach(() => {
    delete navigator.clipboard.write;
    delete document.execCommand;
  });

  it('has every word and number within reach, and in each form that leaves the screen', async () => {
    const { one, show, spoken, button } = await narrow('Hello');
    for (const [id, { text, words }] of fc.sample(answers, { seed: 28, numRuns: 25 }).entries()) {
      await show(String(id), text);
      const hidden = [...rangesOf(words, one('.markdown'))].filter((range) => !canBeSeen(range));
      expect(hidden.map(String), text).to.eql([]);

      const item = await new Promise<ClipboardItem>((resolve) => {
        navigator.clipboard.write = async ([written]) => resolve(written);
        button('Copy').click();
      });
      const read = async (type) => (await item.getType(type)).text();
      expect(await read('text/plain')).to.equal(text);
      const { body } = new DOMParser().parseFromString(await read('text/html'), 'text/html');
      for (const tag of ['table', 'li', 'strong', 'blockquote', 'h2', 'del', 'a']) {
        const count = (root) => root.querySelectorAll(tag).length;
        expect(count(body), `${tag} in ${text}`).to.equal(count(one('.markdown')));
      }
      for (const form of [body.textContent, spoken(), plainText(text)])
        expect(missing(words, form), text).to.eql([]);
    }
  });

  it('gives sentences in a table room, shades what scrolls, and stretches brackets in any font', async () => {
    const { all, one } = await narrow(WIDE.slice(0, 4).join('\n\n').replaceAll('#', '12345'));
    expect(all('td')[1].offsetWidth).to.be.above(180);
    const scrolls = () => all('[data-tex]').map((box) => !!box.closest('.scrolls'));
    await until(() => scrolls()[1] && scrolls()[2]);
    expect(scrolls()).to.eql([false, true, true]);
    const widths = all('mn').map((number) => number.getBoundingClientRect().width);
    expect(Math.min(...widths), 'a number of five digits').to.be.above(30);
    one('.display math').style.fontFamily = 'monospace';
    const heightOf = (selector) => one(selector).getBoundingClientRect().height;
    await nextFrame();
    await until(() => heightOf('.display mo') > 0.6 * heightOf('mtable'));
  });

  it('is spoken with what the eye takes from position and style', async () => {
    const { spoken } = await narrow(
      '3. Add $\\frac{1}{2} - x^2$[^1]\n4. ~~Ten~~ nine\n\n- [x] Pack\n- [ ] Go\n\n' +
        '| Plan | Price |\n|-|-|\n| Pro | 5 |\n\n```sh\nls\n```\n\n[^1]: Roughly',
    );
    expect(spoken().split('\n')).to.eql([
      '3. Add 1 over 2 − x to the power of 2 (Note 1)',
      '4. (Struck out: Ten) nine',
      'Done: Pack',
      'Not done: Go',
      'Plan; Price',
      'Plan: Pro; Price: 5',
      'ls',
      'Note 1: Roughly',
    ]);
  });

  it('marks a found word that is bold in part', async () => {
    const { one } = await narrow('It is **un**likely.\n\n|un|likely|\n|-|-|');
    const marking = new AbortController();
    markWords(one('.turn'), 'unlikely', marking.signal, () => {});
    expect([...CSS.highlights.get('threadkeep-found')].map(String)).to.eql(['unlikely']);
    marking.abort();
  });

  it('shows that it could not be copied', async () => {
    const { one, button } = await narrow('```\na\n```');
    navigator.clipboard.write = () => Promise.reject(new DOMException('', 'NotAllowedError'));
    document.execCommand = () => false;
    button('Copy').click();
    await until(() => one('.actions').parentElement.innerText.includes('Could not copy'));
    one('[part=code-copy]').click();
    await until(() => one('[part=code-copy]').innerText.trim() === 'Could not copy');
  });
});
