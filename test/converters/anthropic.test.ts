import Anthropic from '@anthropic-ai/sdk';
import { expect } from 'chai';
import { fromAnthropic } from '../../src/converters/anthropic.js';
import { text } from '../support/builders.js';
import { call, itRefuses, outline, PICTURE, PNG, reasoning, result, waitsFor } from './support.js';

const asked = { role: 'user', content: 'Hi' };

/** The message that Anthropic's client builds from some blocks, each with its deltas. */
async function stored(...blocks) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const events = [
    { type: 'message_start', message: { id: 'msg', role: 'assistant', content: [], usage } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_stop' },
  ];
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const fetch = async () => new Response(body.join(''));
  const client = new Anthropic({ apiKey: 'none', baseURL: 'http://127.0.0.1/', fetch });
  const stream = client.messages.stream({ model: 'm', max_tokens: 1, messages: [asked] });
  return JSON.parse(JSON.stringify(await stream.finalMessage()));
}

const input = { type: 'input_json_delta', partial_json: '{"q":1}' };

describe('fromAnthropic', () => {
  it('reads thinking and a tool loop as Anthropic’s client stores them', async () => {
    const reply = await stored(
      [
        { type: 'thinking', thinking: '' },
        { type: 'thinking_delta', thinking: 'Hmm' },
        { type: 'signature_delta', signature: 'signed' },
      ],
      [text(''), { type: 'text_delta', text: 'Looking.' }],
      [{ type: 'tool_use', id: 'c', name: 'find', input: {} }, input],
    );
    const failure = {
      type: 'tool_result',
      tool_use_id: 'c',
      content: [text('Down')],
      is_error: true,
    };
    const messages = fromAnthropic([
      asked,
      reply,
      { role: 'user', content: [failure, text('Leave it')] },
    ]);
    expect(await outline(messages)).to.eql([
      ['user', text('Hi')],
      ['assistant', reasoning('Hmm'), text('Looking.'), call('c', 'find', { q: 1 })],
      ['tool', result('c', 'Down', { isError: true })],
      ['user', text('Leave it')],
    ]);
    expect(messages[1].id).to.equal('msg');
    expect(JSON.stringify(messages[1].contents[0].echo)).to.include('signed');
    expect(fromAnthropic([{ role: 'user', content: [failure] }])[0].role).to.equal('tool');
  });

  it('leaves the provider’s own calls to it, and joins a passage that citations cut up', async () => {
    const source = { url: 'https://example.com/', title: 'Example' };
    const citation = { type: 'web_search_result_location', ...source, cited_text: 'Blue' };
    const reply = await stored(
      [{ type: 'server_tool_use', id: 's', name: 'web_search', input: {} }, input],
      [{ type: 'web_search_tool_result', tool_use_id: 's', content: [] }],
      [text('It is ')],
      [text('blue'), { type: 'citations_delta', citation }],
      [text('.')],
    );
    const messages = fromAnthropic([reply]);
    expect(await outline(messages)).to.eql([
      [
        'assistant',
        call('s', 'web_search', { q: 1 }, { serverRun: true }),
        result('s', []),
        text('It is blue.'),
        { type: 'citation', ...source, snippet: 'Blue', range: { textId: '2', start: 6, end: 10 } },
      ],
    ]);
    expect(waitsFor(messages)).to.eql([]);
  });

  it('reads files from each kind of source', async () => {
    const content = [
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } },
      {
        type: 'document',
        title: 'a.txt',
        source: { type: 'text', media_type: 'text/plain', data: 'abc' },
      },
      { type: 'document', source: { type: 'url', url: 'https://example.com/b' } },
      { type: 'document', title: 'c.pdf', source: { type: 'file', file_id: 'file_1' } },
    ];
    expect(await outline(fromAnthropic([{ role: 'user', content }]))).to.eql([
      [
        'user',
        PICTURE,
        { type: 'data', name: 'a.txt', mediaType: 'text/plain', base64: btoa('abc') },
        { type: 'uri', url: 'https://example.com/b', mediaType: 'application/pdf' },
        text('[c.pdf was attached here.]'),
      ],
    ]);
  });

  itRefuses(fromAnthropic, asked, [
    [{ role: 'tool', content: '' }, 'The role “tool” is unknown.'],
    [{ role: 'user', content: [{ type: 'hologram' }] }, 'The block “hologram” is unknown.'],
    [{ role: 'user', content: [{ type: 'image', source: {} }] }, 'A file in it has no URL.'],
    [{ role: 'user', content: [{ type: 'tool_result' }] }, '“tool_use_id” is not text.'],
    [{ role: 'assistant', content: [{ type: 'tool_use', id: 'c' }] }, '“name” is not text.'],
  ]);
});
