import { expect, nextFrame } from '@open-wc/testing';
import { ChatLexer } from '../../../src/markdown/lexer.js';
import { until } from '../../support/builders.js';
import { call, result, stage, view } from '../staged-conversation.js';

const words = (text, id = 't') => ({ type: 'text', id, text });
const source = (name, end?, more = {}) => ({
  type: 'citation',
  url: `https://${name}.test/`,
  title: name,
  ...(end === undefined ? {} : { range: { textId: 't', start: 0, end } }),
  ...more,
});
const shown = (...parts) => stage({ turns: [view('a', 'Hi', parts)] });
const labels = (all) => all('[part=citation]').map(({ ariaLabel }) => ariaLabel);

describe('citations', () => {
  it('stand at a provider’s positions and for written numbers, and leave the formatting whole', async () => {
    const text = '**Tides rise.** They fall [2, 1]. See www.a.test too [3].';
    const { all, one } = await shown(words(text), source('a', 15), source('b', 48));
    expect(one('.answer p').textContent).to.equal(
      'Tides rise.[1] They fall\u00a0[2][1]. See www.a.test[2] too [3].',
    );
    expect(labels(all)).to.eql(['Source 1: a', 'Source 2: b', 'Source 1: a', 'Source 2: b']);
    expect(one('strong').textContent).to.equal('Tides rise.');
    expect(one('[part=link]').href).to.equal('http://www.a.test/');
  });

  it('leave code, maths and links as they were written', async () => {
    const text = '`a[1]` and $b[1]$ [see [1]](https://x.test)\n\n    c[1, 1]\n\n```\nd[1]\n```';
    const { all, one } = await shown(words(text), source('a'));
    await until(() => one('math'));
    expect(labels(all)).to.eql([]);
    expect(all('code').map(({ textContent }) => textContent.trim())).to.eql([
      'a[1]',
      'c[1, 1]',
      'd[1]',
    ]);
    expect(one('[part=link]').textContent).to.equal('see [1]');
    expect(one('.answer').textContent).not.to.match(/[\u2e26\u2e27\ufdd0]/);
  });

  it('cannot be made by a text that imitates their form', async () => {
    const { all } = await shown(words('No \u2e26\ufdd00.1:\u2e27, yes [1]'), source('a'));
    expect(labels(all)).to.have.length(1);
  });

  it('keep their places in a text of several parts, and their numbers through a tool loop', async () => {
    const later = [words('One ', 's'), words('two'), source('b', 3), words(' three [1]', 'u')];
    const answered = [{ role: 'tool', contents: [result('1', 'ok')] }];
    const turns = [view('a', 'Hi', [source('a'), call('1')]), view('b', answered, later)];
    const { all } = await stage({ turns });
    expect(all('.answer p').at(-1).textContent).to.equal('One two[2] three\u00a0[1]');
    expect(labels(all)).to.eql(['Source 2: b', 'Source 1: a']);
    expect(all('.sources')).to.have.length(1);
  });

  it('take a title that comes later, and never link an unsafe address', async () => {
    const text = words('So [1].\n\nAnd [2].\n\nEnd');
    const parts = [
      text,
      source('a', undefined, { title: undefined }),
      { type: 'citation', url: 'javascript:1' },
    ];
    const { all, one, set } = await shown(...parts);
    expect(labels(all)).to.eql(['Source 1: a.test', 'Source 2: javascript:1']);
    await set({ turns: [view('a', 'Hi', [...parts, source('a')])] });
    expect(labels(all)[0]).to.equal('Source 1: a');
    all('[part=citation]')[1].click();
    expect(one(':popover-open').textContent).to.equal('javascript:1');
    expect(one(':popover-open a')).not.to.exist;
  });

  it('take nothing off the page when they come after a long answer', async () => {
    const text = words('A sentence of some length.\n\n'.repeat(600));
    const { all, conversation } = await shown(text, source('a'));
    await until(() => all('.answer p').length === 600);
    conversation.set({ turns: [view('a', 'Hi', [text, source('a', 26)])] });
    while (labels(all).length === 0) await nextFrame();
    expect(all('.answer p')).to.have.length(600);
  });

  it('cost lexing in proportion to the answer’s length, when each follows its sentence', async () => {
    const { blockTokens } = ChatLexer.prototype;
    async function lexedFor(count) {
      const { conversation, list, all } = await shown(words('Go.'), source('a'));
      let lexed = 0;
      ChatLexer.prototype.blockTokens = function (text, ...rest) {
        lexed += text.length;
        return blockTokens.call(this, text, ...rest);
      };
      const sources = [];
      for (let text = ''; sources.length < count;) {
        sources.push(source(`s${sources.length}`, text.length + 5));
        text += `${'Words '.repeat(30)}\n\n`;
        for (const cited of [sources.slice(0, -1), sources]) {
          conversation.set({ turns: [view('a', 'Hi', [words(text), ...cited], { open: true })] });
          list.requestUpdate();
          await list.updateComplete;
        }
      }
      ChatLexer.prototype.blockTokens = blockTokens;
      expect(labels(all)).to.have.length(count);
      return lexed;
    }
    expect((await lexedFor(200)) / (await lexedFor(20))).to.be.below(12);
  });
});
