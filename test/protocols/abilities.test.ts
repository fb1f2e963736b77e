import { expect } from 'chai';
import { abilitiesOf } from '../../src/protocols/abilities.js';
import { BUILT_IN_PROTOCOLS } from '../../src/protocols/built-in.js';
import { createHttpClient } from '../../src/protocols/http-client.js';

describe('abilitiesOf', () => {
  const endpoint = 'https://example.com/chat';
  const able = (settings) =>
    Object.entries(abilitiesOf(settings)).flatMap(([name, isSo]) => (isSo ? name : []));

  for (const [protocol, own] of Object.entries(BUILT_IN_PROTOCOLS)) {
    it(`says the same of ${protocol} by name, as an outside protocol, and as a client`, () => {
      const byName = able({ endpoint, protocol });
      expect(able({ endpoint, protocol: 'mine', protocols: { mine: own } })).to.eql(byName);
      expect(able({ client: createHttpClient(own, { endpoint, protocol }) })).to.eql(byName);
    });
  }

  it('follows the settings', () => {
    expect(able({ endpoint })).to.eql([]);
    expect(able({ endpoint, protocol: 'langgraph' })).to.eql(['stops', 'keepsThread']);
    expect(able({ endpoint, resume: '' })).to.eql(['rejoins', 'stops']);
    expect(able({ endpoint, stopUrl: '/stop' })).to.eql(['stops']);
    expect(able({ endpoint, history: {} })).to.eql(['keepsThread']);
  });

  it('asks a client, and not the settings that it replaces', () => {
    const settings = { endpoint, protocol: 'langgraph', resume: true };
    expect(able({ ...settings, client: {} })).to.eql([]);
    expect(able({ client: { rejoin() {} } })).to.eql(['rejoins']);
  });

  it('leaves nothing out for a protocol that only the worker has', () => {
    for (const protocol of ['mine', 'constructor'])
      expect(able({ endpoint, protocol })).to.eql(['stops', 'keepsThread']);
  });
});
