import { expect } from 'chai';
import { toMarkdown } from '../../../src/storage/transfer/markdown.js';
import { text } from '../../support/builders.js';

describe('a thread as Markdown', () => {
  it('keeps the numbers of citations, which begin again with each answer', () => {
    const turn = (id, parentId, input, ...contents) => ({
      id,
      parentId,
      at: 0,
      input: [input],
      output: [{ role: 'assistant', contents }],
    });
    const asked = { role: 'user', contents: [text('Why?')] };
    const answered = { role: 'tool', contents: [{ type: 'tool-result', callId: 'c', result: 1 }] };
    const source = (title, more = {}) => ({ type: 'citation', title, ...more });
    const placed = source('B', {
      url: 'https://b.test/',
      range: { textId: 't', start: 0, end: 3 },
    });
    const turns = [
      turn('a', null, asked, source('A')),
      turn('b', 'a', answered, { ...text('One'), id: 't' }, placed, text(', two [1].')),
      turn('c', 'b', asked, text('Three [1].'), source('C')),
    ];
    expect(toMarkdown({ turns }))
      .to.include('One[2], two [1].\n\nSources:\n\n1. A\n2. B, https://b.test/\n\n## You')
      .and.include('Three [1].\n\nSources:\n\n1. C\n');
  });
});
