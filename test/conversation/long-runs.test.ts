import { expect } from 'chai';
import { callTools, sendPictures } from './long-runs.js';
import { useBrowser } from './tabs.js';

describe('a long thread', () => {
  const browser = useBrowser();

  it('is read in proportion to its tool calls and its pictures', async () => {
    expect(await callTools(60, 100)).to.be.at.most(12 * (await callTools(6, 100)));
    expect(await sendPictures(30, 10)).to.be.at.most(12 * (await sendPictures(3, 10)));
  });

  it('gives each request its own messages, whatever the host did to the last', async () => {
    const beforeSend = (request) => {
      for (const { contents } of request.messages) contents[0].text += '!';
    };
    const tab = await browser.open({ beforeSend });
    for (const asked of ['One', 'Two', 'Three']) await tab.exchange(asked, `Re: ${asked}`);
    const { request } = await tab.exchange('Four', 'Done');
    expect(request.messages[0].contents[0].text).to.equal('One!');
  });
});
