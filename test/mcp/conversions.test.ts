import { expect } from 'chai';
import { fitBudget, toRequestMessages } from '../../src/agent/history.js';
import { catalogueOf } from '../../src/mcp/catalogue.js';
import { fromStored, toStored } from '../../src/mcp/results.js';
import { viewResourceOf } from '../../src/mcp/view-resource.js';
import { said } from './shop-server.js';

describe('the catalogue of an MCP server', () => {
  const entries = (tools, options = {}) => catalogueOf(tools, { url: '/mcp', ...options });

  it('gives tools names that providers take, and refuses two that would be the same', () => {
    const names = entries([{ name: 'files.read' }, { name: 'x'.repeat(128) }], { prefix: 'my_' });
    expect(names.map(({ name }) => name)).to.eql(['my_files_read', `my_${'x'.repeat(61)}`]);
    const twins = [{ name: 'a.b' }, { name: 'a/b' }];
    expect(() => entries(twins)).to.throw('“a.b” and “a/b”');
    expect(entries(twins, { filter: ({ name }) => name === 'a.b' })).to.have.length(1);
  });

  it('wants approval for every tool, read-only or not, unless the host says otherwise', () => {
    const tools = [{ name: 'buy' }, { name: 'look', annotations: { readOnlyHint: true } }];
    const asks = (needsApproval?) =>
      entries(tools, { needsApproval }).map((entry) => entry.needsApproval({ price: 9 }));
    const trusting = entries(tools, { trustReadOnlyHint: true });
    expect(trusting.map((entry) => entry.needsApproval({}))).to.eql([true, false]);
    expect([asks(), asks(true), asks(false)]).to.eql([
      [true, true],
      [true, true],
      [false, false],
    ]);
    expect(asks(({ name }, { price }) => name === 'look' && price > 5)).to.eql([false, true]);
    expect(asks(() => undefined)).to.eql([true, true]);
  });

  it('finds a view by either of its keys, and only at a ui: address', () => {
    const metas = [
      { ui: { resourceUri: 'ui://a' } },
      { 'ui/resourceUri': 'ui://b' },
      { ui: { resourceUri: 'file:///c' } },
      { ui: 7 },
    ];
    const found = entries(metas.map((_meta, index) => ({ name: `t${index}`, _meta })));
    expect(found.map(({ viewUri }) => viewUri)).to.eql(['ui://a', 'ui://b', undefined, undefined]);
  });
});

describe('the result of an MCP tool', () => {
  it('is its text, or else its data, with a picture as a Blob', () => {
    const picture = { type: 'image', mimeType: 'image/png', data: 'AAAA' };
    const [words, blob] = toStored({ content: [...said('A chart.').content, picture] }, false);
    expect([words, blob.type, blob.size]).to.eql(['A chart.', 'image/png', 3]);
    expect(toStored({ ...said('One.'), structuredContent: { n: 1 } }, false)).to.eql({
      structuredContent: { n: 1 },
      'threadkeep/model': 'One.',
    });
    expect(toStored({ content: [], structuredContent: { n: 1 } }, false)).to.eql({ n: 1 });
  });

  it('fails the call if it is an error, or too large', () => {
    expect(() => toStored({ ...said('Sold out.'), isError: true }, true)).to.throw('Sold out.');
    expect(() => toStored(said('x'.repeat(4_000_000)), false)).to.throw('4000000 characters');
    expect(fromStored('Sold out.', true)).to.eql({ ...said('Sold out.'), isError: true });
  });

  it('reaches a view whole, while requests and their budget count only the model’s part', async () => {
    const whole = { ...said('Ready.'), structuredContent: { rows: 'x'.repeat(9000) }, _meta: {} };
    const result = toStored(whole, true);
    expect(fromStored(result, false)).to.eql(whole);

    const turn = (id, role, part, output = []) => ({
      id,
      input: [{ role, contents: [part] }],
      output: [{ role: 'assistant', contents: output }],
    });
    const call = { type: 'tool-call', callId: 'c', name: 'chart', arguments: {} };
    const earlier = [
      turn('2', 'tool', { type: 'tool-result', callId: 'c', result }),
      turn('1', 'user', { type: 'text', text: 'Chart it' }, [call]),
    ];
    const turns = await fitBudget(earlier, turn('3', 'user', { type: 'text', text: 'Ta' }), 1000);
    expect(toRequestMessages(turns)[2].contents).to.eql([
      { type: 'tool-result', callId: 'c', result: 'Ready.' },
    ]);
  });
});

describe('the resource of a view', () => {
  const mimeType = 'text/html;profile=mcp-app';
  const read = (content, listed?) =>
    viewResourceOf('ui://a', { contents: [{ mimeType, ...content }] }, async () => [
      { name: 'a', uri: 'ui://a', _meta: { ui: listed } },
    ]);

  it('is text or base64, of the right type', async () => {
    const { html } = await read({ blob: Buffer.from('<p>Größe').toString('base64') });
    expect(html).to.equal('<p>Größe');
    const error = await read({ mimeType: 'text/plain', text: '' }).catch((error) => error);
    expect(error.message).to.include('ui://a is not of type');
  });

  it('goes by its entry in the list, unless its content declares something', async () => {
    const listed = { csp: { connectDomains: ['https://a.test'] }, prefersBorder: false };
    const fromList = await read({ text: '' }, listed);
    expect(fromList.policy).to.include('connect-src https://a.test;');
    expect(fromList.hasBorder).to.equal(false);
    const own = await read({ text: '', _meta: { ui: { csp: {} } } }, listed);
    expect(own.policy).not.to.include('a.test');
  });

  it('gets a policy with the hosts that it declares, and with nothing else that it writes there', async () => {
    const bad = ['*', 'https:', "'self'", "'unsafe-eval'", 'a.test; script-src *', 'a.test *', 7];
    const csp = { connectDomains: ['wss://a.test:8', ...bad], frameDomains: 'https://b.test' };
    const { warn } = console;
    const warned = [];
    console.warn = (_, source) => warned.push(source);
    try {
      const { policy } = await read({ text: '', _meta: { ui: { csp } } });
      expect(policy).to.equal(
        (await read({ text: '' })).policy.replace(
          "connect-src 'none'",
          'connect-src wss://a.test:8',
        ),
      );
    } finally {
      console.warn = warn;
    }
    expect(warned).to.eql(bad);
  });
});
