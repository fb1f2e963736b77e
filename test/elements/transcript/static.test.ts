import { render } from '@lit-labs/ssr';
import { collectResult } from '@lit-labs/ssr/lib/render-result.js';
import { expect } from 'chai';
import { loadLocale } from '../../../src/elements/localize/locale.js';
import { renderStaticTranscript } from '../../../src/elements/transcript/static.js';
import { text } from '../../support/builders.js';

describe('the transcript on a server', () => {
  it('has submit buttons and plain URLs, and nothing that needs script', async () => {
    const picture = { type: 'data', name: 'a.png', blob: new Blob(['x'], { type: 'image/png' }) };
    const request = { type: 'approval-request', approvalId: 'p', name: 'pay', arguments: {} };
    const turn = {
      id: 'a',
      parentId: null,
      at: 0,
      input: [{ role: 'user', contents: [text('<script>'), picture] }],
      output: [{ role: 'assistant', contents: [text('**So**\n\n```\ncode\n```'), request] }],
    };
    const template = renderStaticTranscript([turn], {
      locale: await loadLocale('de-AT'),
      fileUrl: ({ name }, { id }) => `/files/${id}/${name}`,
    });
    const page = (await collectResult(render(template))).replace(/<!--.*?-->/g, '');
    expect(page).to.include('&lt;script&gt;').and.include('<strong>So</strong>');
    expect(page).to.include('src="/files/a/a.png"').and.include('Genehmigen');
    const buttons = page.match(/<button[^>]*>/g);
    expect(buttons.map((tag) => /name="BlockAction"\s+value="(.*?)"/.exec(tag)?.[1])).to.deep.equal(
      ['approve:p', 'reject:p'],
    );
  });

  it('folds work into the same summary, with its tools’ titles and every step', async () => {
    const contents = Array.from({ length: 50 }, (_, n) => [
      { type: 'tool-call', callId: `${n}`, name: 'crm', arguments: {} },
      { type: 'tool-result', callId: `${n}`, result: 'ok' },
    ]).flat();
    const output = [{ role: 'assistant', contents }];
    const turn = { id: 'a', parentId: null, at: 0, workEndedAt: 42_000, input: [], output };
    const template = renderStaticTranscript([turn], {
      locale: await loadLocale('en'),
      titleOf: (name) => ({ crm: 'Look up the customer' })[name],
    });
    const page = await collectResult(render(template));
    expect(page).to.include('Worked for 42 s, 50 steps').and.not.include('<button');
    expect(page.match(/Look up the customer/g)).to.have.length(50);
  });

  it('parts the summaries of reasoning that a gateway has run together', async () => {
    const reasoning = { type: 'reasoning', text: '**One****Two**\n\nA **word**.**Three**' };
    const output = [{ role: 'assistant', contents: [reasoning] }];
    const turn = { id: 'a', parentId: null, at: 0, input: [], output };
    const template = renderStaticTranscript([turn], { locale: await loadLocale('en') });
    const page = (await collectResult(render(template))).replace(/<!--.*?-->/g, '');
    const paragraphs = page.match(/<p\b.*?<\/p>/g).map((each) => each.replace(/<[^>]*>/g, ''));
    expect(paragraphs).to.eql(['One', 'Two', 'A word.', 'Three']);
  });
});
