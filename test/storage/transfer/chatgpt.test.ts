import { expect } from 'chai';
import { strToU8, zipSync } from 'fflate';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { useWorld } from '../repository/support.js';
import { conversation, node, portal } from './samples.js';

const json = (value) => strToU8(JSON.stringify(value));
const widget = (...fields) => `\ue200${fields.join('\ue202')}\ue201`;
const textOf = ({ contents }) =>
  contents.map((part) => (part.type === 'text' ? part.text : '')).join('');
const image = (id) => ({ content_type: 'image_asset_pointer', asset_pointer: `sediment://${id}` });
const PNG = new Uint8Array([0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10]);

describe('what a visitor saw in ChatGPT', () => {
  const world = useWorld((options) => new MemoryThreadRepository(options));
  async function turnsOf(bytes, id = 'c1') {
    await world.repository.importThreads('ann', new Blob([bytes]));
    return (await world.repository.getThread('ann', id)).turns;
  }
  const chat = (mapping, fields = {}) => json([conversation({ mapping, ...fields })]);
  async function answer(text, metadata = {}) {
    const mapping = {
      q: node(null, 'user', ['?']),
      a: node('q', 'assistant', [text], { metadata }),
    };
    return (await turnsOf(chat(mapping)))[0].output[0];
  }

  const byId = widget('url', 'Timetable', 'turn0search1');
  for (const [name, text, expected, metadata] of [
    [
      'a link',
      `See ${widget('url', 'Ferry [new]', 'https://example.com/a (b)')}.`,
      'See [Ferry \\[new\\]](<https://example.com/a%20(b)>).',
    ],
    [
      'a link to a search result',
      byId,
      '[Timetable](<https://example.com/t>)',
      {
        content_references: [null, { matched_text: byId, item: { url: 'https://example.com/t' } }],
      },
    ],
    ['a link that leads nowhere', byId + widget('url', '!', 'javascript:a()'), 'Timetable!'],
    ['a name with quotes', widget('entity', '["band","The \\"Who\\"","rock"]'), 'The "Who"'],
    [
      'a formula',
      widget('genui', '{"math_block_widget_v2": {"content": "e^{i\\\\pi}"}}'),
      '$$e^{i\\pi}$$',
    ],
    [
      'old citation marks',
      'Hourly【11†source】【4:0†a.pdf】【2†L3-L9】. 【注意】',
      'Hourly. 【注意】',
    ],
    [
      'other citation marks',
      '\ue203Hourly\ue204.&#8203;``【oaicite:0】``&#8203;:contentReference[oaicite:1]{index=1}',
      'Hourly.',
    ],
    [
      'a draft in a box',
      'Here:\n:::writing{variant="email" id="1" subject="Tea"}\nDear Bo\n:::\n:::',
      'Here:\n**Tea**\n\nDear Bo\n\n:::',
    ],
    [
      'metadata of another shape',
      'Hi',
      'Hi',
      { citations: 3, content_references: [{ items: 'a' }] },
    ],
  ]) {
    it(`reads ${name}`, async () =>
      expect(textOf(await answer(text, metadata))).to.equal(expected));
  }

  it('keeps the sources that citation marks led to', async () => {
    const [first, second] = ['a', 'b'].map((title) => ({
      url: `https://example.com/${title}`,
      title,
    }));
    const { contents } = await answer('Hourly【11†source】', {
      citations: [{ metadata: first }, { metadata: { url: 'file-service://x' } }],
      content_references: [{ items: [first, second] }],
    });
    expect(contents.slice(1)).to.eql(
      [first, second].map((each) => ({ type: 'citation', ...each })),
    );
  });

  it('names a chat with no title by its first question', async () => {
    const mapping = { q: node(null, 'user', ['Which\nferry?']), a: node('q', 'assistant', ['A']) };
    const titles = [];
    for (const [id, title] of [
      ['a', null],
      ['b', ' '],
      ['c', 'Boats'],
    ]) {
      await turnsOf(chat(mapping, { id, conversation_id: id, title }), id);
      titles.push((await world.repository.getThread('ann', id)).title);
    }
    expect(titles).to.eql(['Which ferry?', 'Which ferry?', 'Boats']);
  });

  it('leaves a question as it was typed, and reads one that was spoken', async () => {
    const spoken = { content_type: 'audio_transcription', text: 'What is 【1†source】?' };
    const [{ input }] = await turnsOf(
      chat({ q: node(null, 'user', [spoken], { metadata: undefined }) }),
    );
    expect(textOf(input[0])).to.equal(spoken.text);
  });

  it('shows Canvas documents, their rewrites and their edits, on each branch', async () => {
    const call = (parent, tool, data) =>
      node(parent, 'assistant', [], {
        recipient: `canmore.${tool}_textdoc`,
        content: { content_type: 'code', text: JSON.stringify(data) },
      });
    const update = (pattern, replacement) => ({ updates: [{ pattern, replacement }] });
    const turns = await turnsOf(
      chat({
        q: node(null, 'user', ['Write']),
        code: call('q', 'create', { name: 'a_b', type: 'code/python', content: 'x = 1' }),
        letter: node('q', 'assistant', ['{"name":"Letter","type":"document","content":"# Hi"}'], {
          recipient: 'canmore.create_textdoc',
        }),
        done: node('letter', 'tool', ['Successfully created text document']),
        said: node('done', 'assistant', ['There.']),
        cut: node('q', 'assistant', ['{"name":"Let'], { recipient: 'canmore.create_textdoc' }),
        q2: node('code', 'user', ['Change it']),
        whole: call('q2', 'update', update('.*', '~~~~')),
        q3: node('said', 'user', ['Warmer']),
        part: call('q3', 'update', update('(a+)+$', 'Dear Bo')),
      }),
    );
    expect(Object.fromEntries(turns.map(({ id, output }) => [id, textOf(output[0])]))).to.eql({
      code: '**a\\_b**\n\n~~~~python\nx = 1\n~~~~',
      said: '**Letter**\n\n# Hi\n\nThere.',
      cut: '',
      whole: '**a\\_b**\n\n~~~~~python\n~~~~\n~~~~~',
      part: '**Letter (changed passages)**\n\nDear Bo',
    });
  });

  const pictures = {
    'conversations.json': chat({
      q: node(null, 'user', ['file_a', 'file-B', 'file_c'].map(image)),
    }),
    'conversation_asset_file_names.json': json({
      'file_a.dat': 'Café.JPG',
      'file-B.dat': 'dalle-generations/cat.webp',
      'file_c.dat': null,
    }),
  };
  const stored = { 'file_a.dat': new Uint8Array(1), 'file-B.dat': PNG, 'file_c.dat': PNG };
  for (const [form, bytes] of Object.entries({
    'an export': zipSync({ ...pictures, ...stored }),
    'the parts of a Portal export': portal(pictures, stored),
  })) {
    it(`gives the .dat pictures of ${form} their names and types`, async () => {
      const [{ input }] = await turnsOf(bytes);
      expect(input[0].contents.map(({ name, blob }) => [name, blob.type])).to.eql([
        ['Café.JPG', 'image/jpeg'],
        ['cat.webp', 'image/png'],
        ['file_c.dat', 'image/png'],
      ]);
    });
  }

  it('reads each part of a Portal export, though their messages share ids', async () => {
    const parts = ['c1', 'c2'].map((id) => ({
      'conversations.json': json([conversation({ conversation_id: id })]),
    }));
    for (const id of ['c1', 'c2']) expect(await turnsOf(portal(...parts), id)).to.have.length(4);
  });
});
