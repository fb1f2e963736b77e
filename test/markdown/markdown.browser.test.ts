import { expect, fixture, nextFrame, waitUntil } from '@open-wc/testing';
import fc from 'fast-check';
import { html, render } from 'lit';
import { markdown } from '../../src/markdown/markdown.js';
import { markdownStyles } from '../../src/markdown/markdown.styles.js';
import { missing, replies } from './replies.js';
import { labels, LINES, times } from './samples.js';

let root;
const all = (selector) => [...root.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent.trim());
const until = (condition) => waitUntil(condition, String(condition), { timeout: 15_000 });

function show(text, options = {}, into = root) {
  render(html`${markdown(text, { streaming: false, labels, ...options })}`, into);
}

function select(word) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(word));
  const node = walker.currentNode;
  const start = node.data.indexOf(word);
  getSelection().setBaseAndExtent(node, start, node, start + word.length);
}

describe('markdown', () => {
  before(() => {
    document.adoptedStyleSheets = [markdownStyles.styleSheet];
  });
  beforeEach(async () => {
    root = await fixture('<div class="markdown"></div>');
    getSelection().removeAllRanges();
  });

  it('reads Arabic from the right whatever its first word, and the code in it from the left', () => {
    show('React هي مكتبة `--force` هنا\n\n- OpenAI هي شركة\n\nSay مرحبا to them');
    const isFromRight = (element) => {
      const range = new Range();
      range.selectNodeContents(element);
      return range.getBoundingClientRect().left > element.getBoundingClientRect().left + 50;
    };
    expect(all('p').map(isFromRight)).to.eql([true, true, false]);
    expect(all('.list, code').map((each) => each.matches(':dir(rtl)'))).to.eql([false, true]);
  });

  describe('while it grows', () => {
    it('shows a large embedded picture once it is whole, and never its bytes', async () => {
      const canvas = Object.assign(document.createElement('canvas'), { width: 128, height: 128 });
      const noise = crypto.getRandomValues(new Uint8ClampedArray(128 * 128 * 4));
      canvas.getContext('2d').putImageData(new ImageData(noise, 128), 0, 0);
      const text = `Here:\n\n![chart](${canvas.toDataURL()})`;
      for (let end = 500; end < text.length; end += 5000) {
        show(text.slice(0, end), { streaming: true });
        expect(texts('p')).to.eql(['Here:', 'chart']);
      }
      show(text, { streaming: true });
      await until(() => all('img')[0].naturalWidth === 128);
    });

    it('draws an endless paragraph in pieces that keep its text and its marks', async () => {
      const text = times(900, (n) => `Some **bold. Words** and [a link](/${n}). `).trim();
      show(text);
      await until(() => all('a').length === 900);
      expect(all('.piece').length).to.be.above(5);
      expect(all('strong')).to.have.length(900);
      expect(texts('p')).to.eql([times(900, () => 'Some bold. Words and a link. ').trim()]);
    });

    it('colours code only once a selection in it has ended', async () => {
      show('```js\nconst chosen = 1', { streaming: true });
      select('chosen');
      show('```js\nlet other', {}, await fixture('<div id="other"></div>'));
      await until(() => document.querySelector('#other .keyword'));
      expect(String(getSelection())).to.equal('chosen');
      getSelection().removeAllRanges();
      await until(() => texts('.keyword').includes('const'));
    });

    for (const [name, start, more] of [
      ['paragraph', 'some chosen **wo', 'rds** here\n- a\n\n' + times(40, (n) => `p${n}\n\n`)],
      ['list', '- a chosen', ' b\n\n' + times(40, (n) => `- i${n}\n`)],
      ['table', '|a|\n|-|\n|chosen', ' b|\n' + times(40, (n) => `|${n}|\n`)],
      ['code block', '```js\nlet chosen', ' = 1;\n' + times(40, (n) => `f(${n});\n`) + '```'],
    ]) {
      it(`keeps a selection in a ${name}`, () => {
        show(start, { streaming: true });
        select('chosen');
        for (let end = 1; end < more.length; end++) {
          show(start + more.slice(0, end), { streaming: true });
        }
        show(start + more);
        expect(String(getSelection())).to.equal('chosen');
      });
    }

    it('ends with the markup of one pass', () => {
      let seed = 1;
      const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
      // Colours and formulas arrive later.
      const lines = LINES.filter((line) => !/```(js|markdown)|\$\$|^\\/.test(line));
      const markup = (element) => element.innerHTML.replace(/<!--.*?-->/g, '');
      for (let run = 0; run < 60; run++) {
        const text = times(30, () =>
          `${lines[random(lines.length)]}\n`.repeat(random(20) ? 1 : 35),
        );
        const whole = document.createElement('div');
        for (let end = 0; end < text.length; end += 1 + random(30)) {
          show(text.slice(0, end), { streaming: true });
        }
        show(text);
        show(text, {}, whole);
        const [grown, once] = [root, whole].map((each) => {
          const copy = each.cloneNode(true);
          // Lit adds attributes in the order in which they first had a value.
          for (const element of copy.querySelectorAll('*')) {
            for (const name of element.getAttributeNames().sort()) {
              element.setAttributeNode(element.removeAttributeNode(element.attributes[name]));
            }
          }
          return markup(copy);
        });
        expect(grown, text).to.equal(once);
      }
    });

    it('leaves no word off the screen, and takes none back once its line has ended', () => {
      const property = fc.property(
        replies,
        fc.integer({ min: 7, max: 60 }),
        ({ text, words }, step) => {
          show('');
          for (let end = step; end < text.length; end += step) {
            const written = text.slice(0, end);
            show(written, { streaming: true });
            const lines = written.slice(0, written.lastIndexOf('\n') + 1);
            expect(
              missing(
                words.filter((word) => lines.includes(word)),
                root.textContent,
              ),
            ).to.eql([]);
          }
          show(text);
          expect(missing(words, root.innerText)).to.eql([]);
        },
      );
      fc.assert(property, { seed: 16, numRuns: 40 });
    });

    for (const [name, translate] of Object.entries({
      'swaps text for copies': (node) => {
        const font = document.createElement('font');
        font.append(node.data.toUpperCase());
        node.replaceWith(font);
      },
      'rewrites text in place': (node) => (node.data = 'X'),
    })) {
      it(`goes on to its end when a page translator ${name}`, () => {
        const text =
          'Done.\n\nSome **bold words** here[^12]\n\n- an item\n\n|a|\n|-|\n|a cell|\n\n' +
          '```unknown\nsome code\n```\n\n$$\n\\nope\n+ x\n$$\n\n[^12]: A note.';
        const whole = document.createElement('div');
        show(text, {}, whole);
        const words = whole.textContent.match(/[a-z]{3,}/gi);
        for (let cut = 7; cut < text.length; cut++) {
          show('');
          show(text.slice(0, cut), { streaming: true });
          const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
          const nodes = [];
          while (walker.nextNode()) nodes.push(walker.currentNode);
          nodes.filter(({ data }) => data.trim()).forEach(translate);
          show(text);
          const shown = root.textContent.toLowerCase();
          const rest = words.filter((word) => text.indexOf(word) + word.length > cut);
          expect(
            rest.filter((word) => !shown.includes(word.toLowerCase())),
            `cut at ${cut}`,
          ).to.eql([]);
          // What had stopped growing stays translated, and nothing shows twice.
          expect(texts('p')[0]).to.not.equal('Done.');
          expect(shown.length).to.be.at.most(whole.textContent.length);
        }
      });
    }

    it('shows an open fence as code, without half of its closing mark', () => {
      show('```\n# not a heading\n``', { streaming: true });
      expect(texts('pre')).to.deep.equal(['# not a heading']);
    });

    it('links a finished paragraph when its definition arrives', () => {
      const text = 'See [it].\n\n' + times(40, (n) => `p${n}\n\n`) + '[it]: https://example.com/a';
      show(text, { streaming: true });
      expect(texts('a')).to.be.empty;
      show(text + 'b');
      expect(all('a')[0].href).to.equal('https://example.com/ab');
    });

    it('catches up with a burst in even steps, however often it is called', async () => {
      const lines = (count) => `${'word '.repeat(19)}end\n\n`.repeat(count);
      show(lines(1), { streaming: true });
      const steps = [];
      for (let count = 100, drawn = 1; drawn < 110; await nextFrame()) {
        for (let call = 0; call < 3; call++)
          show(lines(Math.min(110, ++count)), { streaming: count < 110 });
        steps.push(all('p').length - drawn);
        drawn = all('p').length;
      }
      expect(Math.max(...steps)).to.be.within(10, 16);
      await until(() => root.textContent.match(/end/g).length === 110);
    });

    it('drops the rest of a long text that is replaced', async () => {
      show(times(5000, (n) => `old ${n}\n\n`));
      show('new');
      await nextFrame();
      expect(texts('p')).to.deep.equal(['new']);
    });
  });

  describe('long blocks', () => {
    it('numbers a list through, as one list', async () => {
      show(times(1500, (n) => `${n + 3}. item\n`));
      await until(() => all('li').length === 1500);
      expect(all('ol').at(-1).start + all('ol').at(-1).children.length).to.equal(1503);
      expect(texts('[role=list], ol:not([role=none])')).to.have.length(1);
    });

    it('keeps the columns of a table in line, and scrolls it', async () => {
      root.style.width = '150px';
      show('|a|b|c|\n|-|-|-:|\n' + times(100, (n) => `|${n}|${'word '.repeat(n % 40)}|c|\n`));
      await until(() => all('tr').length === 101);
      const lefts = all('tr > :last-child').map((cell) => cell.getBoundingClientRect().left);
      expect(lefts).to.have.length(101);
      expect(new Set(lefts).size).to.equal(1);
      expect(all('.table')[0].scrollWidth).to.be.above(300);
    });

    it('keeps the finished lines of a fence in a list as they are', async () => {
      const text = '- a\n  ```js\n' + times(400, (n) => `  let line${n};\n`);
      show(text.slice(0, 1000), { streaming: true });
      await until(() => all('.keyword').length > 60);
      const [first] = all('.keyword');
      for (let end = 1000; end < text.length; end += 300)
        show(text.slice(0, end), { streaming: true });
      show(text);
      await until(() => all('.keyword').length === 400);
      expect(all('.keyword')[0]).to.equal(first);
      expect(all('pre')[0].textContent).to.equal(times(400, (n) => `let line${n};\n`));
    });

    it('shades the sides of a table, under a cover that scrolls with it', () => {
      root.style.cssText = '--_surface: #fff; --_text: #000';
      show('|a|b|\n|-|-|\n|1|2|');
      expect(getComputedStyle(all('.table')[0]).backgroundAttachment).to.equal('local, scroll');
      // An opaque head would hide the shade.
      expect(getComputedStyle(all('th')[0]).backgroundColor).to.match(/0\.06\)$/);
    });

    it('colours a comment that spans groups of lines', async () => {
      const code = '/*\n' + times(70, (n) => `const ${n}\n`) + '*/\nreturn 1;\n';
      show('```javascript\n' + code + '```');
      await until(() => texts('.keyword').includes('return'));
      expect(texts('.keyword')).to.deep.equal(['return']);
      expect(all('pre')[0].textContent).to.equal(code);
    });

    it('is accessible', async () => {
      show(
        '# Title\n\nA[^1]\n\n[^1]: b\n\n- [x] done\n- [ ] not\n\n```\ncode\n```\n\n![cat](https://example.com/c)\n\n' +
          times(40, (n) => `${n}. item\n`) +
          '\n|a|b|\n|-|-|\n' +
          times(40, () => '|1|2|\n'),
      );
      expect(all('input').map((box) => box.checked)).to.deep.equal([true, false]);
      await expect(root).to.be.accessible();
    });
  });

  describe('everyday text', () => {
    for (const text of [
      'It costs $5 and $10, or $5-$10.',
      'Between $5 and 10$ each',
      'US$5 or CA$7',
      'From 5 $ to 10 $ each, or 5 $ = 4 € and 6 $ = 5 €',
      'Join $a$b, $dir/$s_name and $_GET,$_POST',
      '价格是$5，折扣后是$三',
      'Set $HOME/$USER and $PATH',
      'Rated $$ or $$$, not $$ and $$',
      'About ~5 to ~10, or 1~2 and 3~4',
      '2 * 3 * 4 and snake_case_name',
    ]) {
      it(`shows "${text}" as written`, () => {
        show(text);
        expect(texts('p')).to.deep.equal([text]);
        expect(texts('p *')).to.be.empty;
      });
    }

    it('typesets all four kinds of maths, and shows a faulty formula as written', async () => {
      show('$a_1$ and \\(2b\\) $\\nope$\n\n$$\nc\n=\nd\n$$\n\nSo:\n\\[\ne\n=\nf^2\n\\]');
      await until(() => all('math').length === 4);
      expect(texts('math[display=block]')).to.have.length(2);
      expect(texts('code')).to.deep.equal(['\\nope']);
    });

    it('typesets dollar signs, endings, environments and what needs a style', async () => {
      show(
        '$$\\text{Cost} = \\$5 \\times 3$$\n\n$n$th $\\boxed{a}$\n\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}',
      );
      await until(() => all('math').length === 4);
      expect(texts('math')[0]).to.equal('Cost=$5×3');
      expect(getComputedStyle(all('mtd.tml-right')[0]).textAlign).to.equal('-webkit-right');
    });

    for (const where of ['the page', 'a shadow root']) {
      it(`copies a formula in ${where} as its TeX`, async () => {
        if (where !== 'the page') root = root.attachShadow({ mode: 'open' });
        show('So $x^2 + 1$ is odd, and $\\frac{a}{b}$ is not.');
        await until(() => all('math').length === 2);
        const selection = root.getSelection?.() ?? getSelection();
        selection.setBaseAndExtent(all('p')[0], 0, all('mi').at(-2), 1);
        all('p')[0].dispatchEvent(new Event('copy', { bubbles: true, composed: true }));
        // The browser copies what is selected once the event is over.
        expect(String(selection)).to.equal('So $x^2 + 1$ is odd, and $\\frac{a}{b}$');
        await until(() => !root.textContent.includes('$'));
        expect(all('math').every((math) => math.getBoundingClientRect().width > 0)).to.be.true;
      });
    }

    it('marks a footnote before its note arrives, and then leads to it', () => {
      show('Tea keeps.[^1]', { streaming: true });
      expect(texts('sup')).to.eql(['1']);
      show('Tea keeps.[^1]\n\n[^2]: No.\n[^1]: Roasters say so.');
      all('sup button')[0].click();
      expect(document.activeElement.querySelector('p').textContent).to.equal('Roasters say so.');
    });

    it('leaves room for a long number that starts a line', () => {
      show('324234. ok');
      expect(parseFloat(getComputedStyle(all('ol')[0]).paddingLeft)).to.be.above(80);
    });

    it('makes bold beside CJK punctuation', () => {
      show('**注意：**这是**「重要」**です ~~x~~');
      expect(texts('strong')).to.deep.equal(['注意：', '「重要」']);
      expect(texts('del')).to.deep.equal(['x']);
    });

    it('decodes entities once, and not in code', async () => {
      show('&lt;&copy;&yuml;&omega;&#x1F600;&#38;amp;&nope;&#0; `&lt;`');
      await waitUntil(() => texts('p')[0].includes('©'));
      expect(texts('p')).to.deep.equal(['<©ÿω😀&amp;&nope;\uFFFD &lt;']);
    });

    it('lines up a column by its table’s direction, whatever the script of each cell', () => {
      show('| الخطة | السعر |\n|-|-:|\n| Pro | 25 |');
      expect(all('td').map((cell) => getComputedStyle(cell).textAlign)).to.eql(['right', 'left']);
    });

    it('gives each block its own direction, and wraps long addresses', () => {
      root.style.width = '200px';
      show(`שלום\n\n- مرحبا\n\nhttps://example.com/${'a'.repeat(200)}`);
      const directions = all('.blocks > *').map((block) => getComputedStyle(block).direction);
      expect(directions).to.deep.equal(['rtl', 'rtl', 'ltr']);
      expect(all('a')[0].getBoundingClientRect().width).to.be.at.most(200);
    });

    it('copies code where there is no clipboard API', async () => {
      const clipboardData = new DataTransfer();
      Object.defineProperty(navigator, 'clipboard', { configurable: true });
      // A browser runs the command only for a real click.
      document.execCommand = () =>
        !document.dispatchEvent(
          Object.assign(new Event('copy', { cancelable: true }), { clipboardData }),
        );
      try {
        show('```\na\n b\n```');
        all('button')[0].click();
        await until(() => all('button')[0].innerText.trim() === 'Copied');
        expect(clipboardData.getData('text/plain')).to.equal('a\n b');
      } finally {
        delete navigator.clipboard;
        delete document.execCommand;
      }
    });
  });

  describe('hostile text', () => {
    it('honours <br> and shows other markup as text', () => {
      show('<script>a()</script>\n\n<img src=x onerror=a()>\n\n|h|\n|-|\n|a<br>b<i>|');
      expect(texts('script, img, i')).to.be.empty;
      expect(texts('p')).to.deep.equal(['<script>a()</script>', '<img src=x onerror=a()>']);
      expect(texts('td br')).to.have.length(1);
    });

    it('links only to safe schemes', () => {
      show(
        '[a](javascript:a()) [b](JaVa&#9;Script:a()) [c](data:text/html,x) <vbscript:x> ' +
          '[d](&#1;javascript:a()) [constructor] [__proto__] [ok](https://example.com/?a&amp;b)',
      );
      expect(all('a').map(({ href, rel, target }) => [href, rel, target])).to.deep.equal([
        ['https://example.com/?a&b', 'noopener noreferrer', '_blank'],
      ]);
    });

    it('loads an image only on a click or from an allowed origin', () => {
      show('![a](/a.png) ![b](data:image/svg+xml,x)');
      expect(texts('img')).to.be.empty;
      all('button')[0].click();
      expect(all('img').map((image) => image.alt)).to.deep.equal(['a']);
      show('![c](/c.png)');
      expect(texts('img')).to.be.empty;
      show('![c](/c.png)', { imageOrigins: [location.origin] });
      expect(texts('img')).to.have.length(1);
    });

    it('lets a formula neither link nor fetch', async () => {
      show('$\\href{/a}{b}$ $\\includegraphics{/a.png}$ $\\ref{a}$ $\\def\\a{\\a}\\a$ $z$');
      await until(() => texts('math').includes('z'));
      expect(texts('[href], img, [id]')).to.be.empty;
    });

    for (const [name, text] of Object.entries({
      quotes: '>'.repeat(20_000),
      lists: '- '.repeat(10_000),
      emphasis: '*a **b '.repeat(2000) + ' b** a*'.repeat(2000),
      brackets: '['.repeat(20_000) + '](a)',
      formulas: '\\[ $$ \\begin{align}\n'.repeat(2000),
      'an endless line': 'a_'.repeat(100_000),
      'a padded table': `${'|a'.repeat(2000)}\n${'|-'.repeat(2000)}\n${'b\n'.repeat(2000)}`,
    })) {
      it(`gets to the end of ${name}`, async () => {
        show(`${text} end`);
        await until(() => root.textContent.trim().endsWith('end'));
        expect(all('*').length).to.be.below(10_000);
      });
    }
  });
});
