import { expect } from 'chai';
import { checkRequest } from '../../src/frame/gate.js';
import { FRAME_VERSION } from '../../src/frame/messages.js';
import { framePage } from '../../src/server/frame/frame-page.js';

const SHOP = 'https://shop.example.com';
const API = 'https://api.example.com';

describe('framePage', () => {
  for (const [name, values] of Object.entries({
    origins: [undefined, [], SHOP, ['*'], ['null'], [`${SHOP}/`], ['https://*.example.com'], [7]],
    endpoints: [
      undefined,
      [],
      [''],
      ['*'],
      ['chat'],
      ['//api.example.com'],
      ['/v1/*'],
      ['https://'],
    ],
  })) {
    it(`refuses \`${name}\` that name nothing exactly`, () => {
      for (const value of values) {
        const options = { origins: [SHOP], endpoints: ['/chat'], [name]: value };
        expect(() => framePage(options), JSON.stringify(value)).to.throw(`\`${name}\``);
      }
    });
  }

  it('serves its two files in any folder, and nothing else', async () => {
    const frame = framePage({ origins: [SHOP], endpoints: ['/chat'] });
    const ask = (path, method = 'GET') => frame(new Request(`${API}/a/${path}`, { method }));
    for (const [name, text] of Object.entries(frame.files))
      expect(await (await ask(name)).text()).to.equal(text);
    const refused = await Promise.all([ask('other.js'), ask('threadkeep-frame.js', 'POST')]);
    expect(refused.map(({ status }) => status)).to.eql([404, 405]);
  });
});

describe('The frame', () => {
  const options = { origins: [SHOP], endpoints: ['/chat', `${API}/runs/`, '/proxy?to=model'] };
  const check = (connection, more = {}) => {
    const request = { threadkeepFrame: FRAME_VERSION, site: SHOP, task: { connection }, ...more };
    return () => checkRequest(options, `${API}/static/threadkeep-frame.html`, request);
  };
  const endpoint = `${API}/chat`;

  it('calls what it names', () => {
    for (const path of ['/chat', '/chat?v=2', '/runs/{threadId}/stop', '/proxy?to=model'])
      expect(check({ endpoint: API + path, resume: true }), path).not.to.throw();
  });

  it('calls nothing else, by any setting', () => {
    const paths = ['/chats', '/chat/x', '/runs/../admin', '/runs/..%2Fadmin', '/proxy?to=admin'];
    const hosts = [
      'http://api.example.com',
      `${API}:8443`,
      `${API}.example.org`,
      `${API}@example.org`,
    ];
    for (const url of [
      ...paths.map((path) => API + path),
      ...hosts.map((host) => `${host}/chat`),
    ]) {
      for (const setting of ['endpoint', 'resume', 'stopUrl'])
        expect(check({ endpoint, [setting]: url }), url).to.throw('`endpoints` do not name');
    }
  });

  it('serves no other site, and no other release', () => {
    for (const site of [undefined, 'null', 'http://shop.example.com', `${SHOP}.example.org`])
      expect(check({ endpoint }, { site }), site).to.throw('`origins` do not name');
    expect(check({ endpoint }, { threadkeepFrame: 0 })).to.throw('another release');
  });
});
