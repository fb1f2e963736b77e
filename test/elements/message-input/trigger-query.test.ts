import { expect } from 'chai';
import { findQuery, fits } from '../../../src/elements/message-input/trigger-query.js';

describe('the query of a trigger', () => {
  const queryIn = (text) => findQuery(text, [{ character: '@' }, { character: '/' }])?.text;

  it('goes on over spaces, and begins wherever a word can', () => {
    for (const before of ['', 'Return ', '请退回', 'これを', '好，', '𠮷', 'คืน', '(', 'a @b ']) {
      expect(queryIn(`${before}@Blue ke`), before).to.equal('Blue ke');
    }
    expect(queryIn('これを＠青')).to.equal('青');
    expect(queryIn('/talk to')).to.equal('talk to');
    expect(queryIn('@ada@example.com')).to.equal('ada@example.com');
  });

  it('is not an address, a price, an earlier line or a whole paragraph', () => {
    const texts = ['me@x', 'é@x', 'x.com/@me', '2 @ 5', '@a\nb', '和/或', `@${'a '.repeat(60)}`];
    for (const text of texts) expect(queryIn(text), text).to.equal(undefined);
  });

  it('keeps a choice after a space only while its label has every word', () => {
    const item = { label: 'Café crème' };
    const queries = ['anything', 'cafe ', 'CREME ca', 'cafe please'];
    expect(queries.map((query) => fits(item, query))).to.eql([true, true, true, false]);
  });
});
