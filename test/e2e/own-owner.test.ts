import { readFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell } from './support/shell.js';
import { useStage } from './support/stage.js';

describe('The guide’s owner, written on the public API alone,', () => {
  const stage = useStage();
  let kept, isDown;

  beforeEach(async () => {
    const guide = await readFile(new URL('../../docs/own-backend.md', import.meta.url), 'utf8');
    stage.site.routes['/'] = /## An owner of your own.*?```html\n(.*?)```/s.exec(guide)[1];
    [kept, isDown] = [new Map(), false];
    stage.site.routes['*'] = async (request, response) => {
      const id = request.url.split('/')[3];
      if (isDown) return response.writeHead(503).end();
      if (request.method === 'PUT') {
        const thread = await json(request);
        const turns = [...(kept.get(id)?.turns ?? []), ...thread.turns];
        const byId = new Map(turns.map((turn) => [turn.id, turn]));
        kept.set(id, { ...thread, turns: [...byId.values()] });
      }
      response.end(JSON.stringify(id ? (kept.get(id) ?? null) : [...kept.values()]));
    };
  });

  const keepsTurns = (count) => until(() => [...kept.values()][0]?.turns.length === count);

  it('survives a reload in the middle of a reply, and fills a fresh browser', async () => {
    const laptop = await Shell.open(stage);
    await laptop.ask('A story');
    const reply = (await stage.model.next()).text('Once ');
    await laptop.shows('Once');
    await laptop.reload();
    reply.text('upon a time').end();
    await laptop.shows('Once upon a time');
    await keepsTurns(1);
    expect(stage.model.requests).to.have.length(1);

    const phone = new Shell((await stage.tab(await stage.browser.createBrowserContext())).page);
    await phone.page.setViewport({ width: 1280, height: 720 });
    await phone.goto(stage.site.origin);
    await phone.lists(['A story']);
    await phone.press('A story');
    await phone.shows('Once upon a time');
    await phone.ask('Go on');
    const next = await stage.model.next();
    expect(next.lines).to.eql(['user: A story', 'assistant: Once upon a time', 'user: Go on']);
    next.text('The end').end();
    await keepsTurns(2);
    await (await laptop.reload()).shows('The end');
  });

  it('says that its backend is down, and catches up at Retry', async () => {
    const chat = await Shell.open(stage);
    isDown = true;
    await chat.ask('A story');
    (await stage.model.next()).text('Once').end();
    await chat.shows('HTTP 503');
    await chat.shows('Once');
    isDown = false;
    await chat.press('Retry');
    await keepsTurns(1);
    expect(stage.model.requests).to.have.length(1);
  });
});
