import { expect } from 'chai';
import fc from 'fast-check';
import {
  followEdit,
  markSent,
  plainText,
  removeSent,
  unmarkSent,
  unsentText,
} from '../../src/model/sent-text.js';

const holds = (property) => fc.assert(property, { seed: 2027, numRuns: 500 });
const wordsOf = (letters, minLength = 1) =>
  fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength: 6 });
const sending = (text) => markSent([{ text }], 'first');
const edit = (traced, change) => followEdit(traced, change(plainText(traced)));

describe('What was sent from a field', () => {
  it('goes, and leaves all that was typed before and after it', () => {
    // What is typed may hold the very words that were sent.
    const typing = fc.array(fc.tuple(fc.boolean(), wordsOf(['no', ' ', 'k'])));
    holds(
      fc.property(typing, (edits) => {
        let [traced, before, after] = [sending('no'), '', ''];
        // Each is numbered, as typing a text before its own copy looks the same as typing it after.
        for (const [number, [isBefore, words]] of edits.entries()) {
          if (isBefore) before = `<${number}${words}${before}`;
          else after += `${words}${number}>`;
          traced = followEdit(traced, `${before}no${after}`);
        }
        expect(plainText(removeSent(traced, 'first'))).to.equal(before + after);
      }),
    );
  });

  it('takes nothing from what is typed after the field was cleared', () => {
    holds(
      fc.property(wordsOf('no '), fc.array(wordsOf('no ', 0)), (sent, texts) => {
        const traced = ['', ...texts].reduce(followEdit, sending(sent));
        expect(plainText(removeSent(traced, 'first'))).to.equal(texts.at(-1) ?? '');
      }),
    );
  });

  it('is removed whole or not at all, whatever the edits', () => {
    holds(
      fc.property(wordsOf('ab'), fc.array(wordsOf('ab', 0), { minLength: 1 }), (sent, texts) => {
        const traced = texts.reduce(followEdit, sending(sent));
        expect(plainText(traced)).to.equal(texts.at(-1));
        const marked = traced.filter(({ sentAs }) => sentAs).map(({ text }) => text);
        expect(marked).to.be.deep.oneOf([[], [sent]]);
      }),
    );
  });

  it('stays once it has been changed or pasted over', () => {
    expect(unsentText(followEdit(sending('helo'), 'hello'))).to.equal('hello');
    expect(unsentText(followEdit(sending('no'), 'I do not know'))).to.equal('I do not know');
  });

  it('is told apart from a second send, which may fail', () => {
    const second = markSent(followEdit(sending('no'), 'nono'), 'second');
    const traced = edit(second, (text) => `${text}!`);
    expect(unsentText(traced)).to.equal('!');
    expect(unsentText(unmarkSent(removeSent(traced, 'first'), 'second'))).to.equal('no!');
  });
});
