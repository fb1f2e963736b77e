import { expect } from 'chai';
import fc from 'fast-check';
import { lexBlocks, toBlocks } from '../../src/markdown/blocks.js';
import { GrowingDocument } from '../../src/markdown/growing-document.js';
import { ChatLexer } from '../../src/markdown/lexer.js';
import { LINES, times } from './samples.js';

const numRuns = Number(process.env.THREADKEEP_RUNS ?? 1500);

function grown(text, steps) {
  const document = new GrowingDocument();
  for (let end = 0, step = 0; end < text.length; step++) {
    end += steps[step % steps.length];
    document.update(text.slice(0, end), true);
  }
  document.update(text, false);
  return document;
}

function expectOnePass(text, steps) {
  const { tokens, links } = lexBlocks(text.replace(/\r\n/g, '\n'));
  const document = grown(text, steps);
  expect(document.blocks).to.deep.equal(toBlocks(tokens));
  expect({ ...document.links }).to.deep.equal({ ...links });
}

const LONG = {
  list: times(300, (n) => `${n + 5}. item ${n}\n`),
  'loose list': times(300, (n) => `- item ${n}\n\n`),
  table: '| a | b |\n|---|---|\n' + times(300, (n) => `| row | ${n} |\n`),
  fence: '```js\n' + times(300, (n) => `line(${n});\n\n`),
};

const indented = (indent, text) => text.replace(/^(?=.)/gm, indent);
const code = (count) => times(count, (n) => (n % 7 ? `\tline(${n}); // a -> b\n` : '\n'));
const fence = (count) => '```js\n' + code(count) + '```\n';
const prose = (count, gap) => times(count, (n) => `Sentence ${n} of **many** more.${gap}`);

/** Blocks that cannot be cut off where they are, as a function of their length. */
const ENDLESS = {
  'a fence in a list': (n) => '1. Run:\n\n' + indented('   ', fence(n)) + '2. Done',
  'a fence in a list in a list': (n) => '- a\n  - b\n' + indented('    ', fence(n)),
  'two fences in one item': (n) => '- a\n' + indented('  ', fence(n) + 'Then:\n' + fence(n)),
  'a fence in a quote': (n) => fence(n).replace(/^/gm, '> '),
  'a fence in a footnote': (n) => '[^1]: a\n' + indented('    ', fence(n)),
  'a Markdown sample': (n) => '```md\n' + times(n / 10, () => 'Run:\n' + fence(9)) + '```\nEnd',
  'a paragraph of one line': (n) => prose(n, '  '),
  'a paragraph of many lines': (n) => prose(n, '\n'),
  'a paragraph with no spaces': (n) => times(n * 2, (at) => `第${at}句话没有空格也很长。`),
  'a paragraph in a list': (n) => '- [x] ' + prose(n, ' '),
  'a paragraph in a quote': (n) => '> ' + prose(n, '\n> '),
  'a paragraph right after a fence': (n) => fence(9) + prose(n, ' '),
  'formulas with no blank line': (n) => times(n / 2, (at) => `Step ${at}:\n$$\na\n+ b\n$$\n`),
};

/** How many characters go through the block lexer, at any depth, while `text` streams. */
function charactersLexed(text) {
  const { blockTokens } = ChatLexer.prototype;
  let count = 0;
  ChatLexer.prototype.blockTokens = function (source, ...rest) {
    count += source.length;
    return blockTokens.call(this, source, ...rest);
  };
  try {
    grown(text, [397]);
    return count;
  } finally {
    ChatLexer.prototype.blockTokens = blockTokens;
  }
}

describe('GrowingDocument', () => {
  it('ends as one pass of the lexer does, wherever the text is cut', () => {
    const run = fc.tuple(fc.constantFrom(...LINES), fc.constantFrom(1, 1, 1, 2, 5));
    const property = fc.property(
      fc.array(run, { maxLength: 25, size: 'max' }),
      fc.constantFrom('\n', '\r\n'),
      fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
      (runs, newline, steps) =>
        expectOnePass(runs.flatMap(([line, n]) => Array(n).fill(line)).join(newline), steps),
    );
    fc.assert(property, { seed: 7, numRuns });
  });

  for (const [name, text] of Object.entries(LONG)) {
    it(`settles the start of one long ${name} while it grows`, () => {
      const document = new GrowingDocument();
      document.update(text.slice(0, -40), true);
      const settled = document.blocks[0].parts[280];
      document.update(text, true);
      expect(settled).to.exist.and.equal(document.blocks[0].parts[280]);
      expectOnePass(text, [23]);
      expectOnePass(text, [text.length]);
    });
  }

  for (const [name, make] of Object.entries(ENDLESS)) {
    it(`lexes ${name} in linear time`, () => {
      const [short, long] = [make(800), make(2400)];
      const [few, many] = [short, long].map(charactersLexed);
      // Lexing it whole each time would triple the cost of a character.
      expect(many / long.length / (few / short.length)).to.be.below(1.4);
      expectOnePass(make(name.includes('paragraph') ? 450 : 200), [131]);
    });
  }

  it('ends as one pass does, whatever surrounds and follows a folded block', () => {
    // A formula around the block would be past the limit of its length.
    const others = LINES.filter((line) => !line.includes('$$'));
    const lines = fc.array(fc.constantFrom(...others), { maxLength: 4 });
    const block = fc.constantFrom(
      '```\n' + code(120),
      '```markdown\n```sh\n' + code(60) + '```\n' + code(90),
      '\n' + prose(450, ' '),
    );
    const property = fc.property(
      fc.tuple(lines, fc.constantFrom('', '  ', '   ', '> '), block, lines),
      fc.integer({ min: 90, max: 900 }),
      ([before, indent, text, after], step) =>
        expectOnePass([...before, text.replace(/^/gm, indent), ...after].join('\n'), [step]),
    );
    fc.assert(property, { seed: 7, numRuns: Math.ceil(numRuns / 25) });
  });

  it('lexes each item once where formulas part the items of a list', () => {
    const text = times(300, (n) => `- item ${n}\n$$\na\n$$\n`);
    expect(charactersLexed(text) / text.length).to.be.below(4);
  });

  it('takes no text for the mark of a fold', () => {
    const { blocks } = grown('- a\n' + indented('  ', fence(200)) + '\n\x000\0 b', [300]);
    expect(blocks.at(-1).parts).to.eql([{ text: '\uFFFD0\uFFFD b' }]);
  });

  it('ignores a byte order mark', () => {
    expect(grown('\uFEFF# Title', [1]).blocks[0].type).to.equal('heading');
  });
});

describe('a document that changes before its end', () => {
  const samples = [
    ...Object.values(LONG),
    '> ' + prose(600, ' '),
    '- a\n' + indented('  ', fence(300)),
  ];

  it('is as if it had been lexed in one pass', () => {
    const part = fc.oneof(fc.constantFrom(...LINES), fc.constantFrom(...samples));
    const edits = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), {
      minLength: 1,
      maxLength: 4,
    });
    const check = (parts, places) => {
      const whole = parts.join('\n\n').replaceAll('\r', '');
      const document = new GrowingDocument();
      let text = '';
      for (let end = 0, step = 0; end < whole.length; end += 400, step++) {
        text += whole.slice(end, end + 400);
        const at = Math.floor(text.length * places[step % places.length]);
        if (step % 5 === 4) text = `${text.slice(0, at)}!${text.slice(at)}`;
        document.rewindFor(text);
        document.update(text, true);
      }
      document.update(text, false);
      const { tokens, links } = lexBlocks(text);
      expect(document.blocks).to.deep.equal(toBlocks(tokens));
      expect({ ...document.links }).to.deep.equal({ ...links });
    };
    fc.assert(fc.property(fc.array(part, { maxLength: 4 }), edits, check), {
      numRuns: 40,
      seed: 7,
    });
  });

  it('goes back only a little further than the change, however long it is', () => {
    const text = prose(3000, '\n\n');
    const document = grown(text, [200]);
    const [first] = document.blocks;
    const changed = `${text.slice(0, -100)}!${text.slice(-100)}`;
    document.rewindFor(changed);
    expect(document.length).to.be.within(text.length - 1000, text.length - 100);
    document.update(changed, false);
    expect(document.blocks[0]).to.equal(first);
  });
});
