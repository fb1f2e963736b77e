import { readFileSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { MemoryThreadRepository } from 'threadkeep/core';
import { createThreadHandler, toNodeListener } from 'threadkeep/server';
import { until } from '../support/builders.js';
import { setOnline } from './support/faults.js';
import { scenes, setUp } from './support/scenes.js';
import { Shell, shellPage } from './support/shell.js';
import { chatPage } from './support/site.js';
import { launch, useStage } from './support/stage.js';

const manual = readFileSync(new URL('../../docs/signing-in.md', import.meta.url), 'utf8');
const [, GUIDE] = /```html\n([^]*?)```/.exec(manual);

const userIn = (cookie) => /user=(\w+)/.exec(cookie ?? '')?.[1];

describe('two users of one browser', () => {
  const stage = useStage();
  const { begin, exchange } = scenes(stage);
  let repository;

  beforeEach(() => {
    repository = new MemoryThreadRepository({ root: () => stage.site.origin });
    const identify = ({ headers }) => userIn(headers.get('cookie'));
    stage.site.routes['/threads'] = toNodeListener(createThreadHandler({ repository, identify }));
    stage.site.routes['/session'] = toNodeListener(async (request) => {
      const name = new URLSearchParams(await request.text()).get('name');
      const userId = request.method === 'GET' ? userIn(request.headers.get('cookie')) : name;
      return Response.json(userId ? { userId } : {}, {
        headers: { 'set-cookie': `user=${userId ?? ''}` },
      });
    });
  });
  // Cookies know nothing of ports.
  afterEach(async () => stage.browser.deleteCookie(...(await stage.browser.cookies())));

  const setCookie = (chat, user) => chat.run((_, user) => (document.cookie = `user=${user}`), user);
  const titlesOf = async (userId) =>
    (await repository.getThreads(userId)).threads.map(({ title }) => title).sort();

  async function undoAndRedo(chat) {
    await chat.type('');
    const seen = [];
    for (const command of ['undo', 'undo', 'undo', 'redo', 'redo', 'redo']) {
      await chat.run((_, command) => document.execCommand(command), command);
      seen.push(await chat.draft());
    }
    return seen.join('');
  }

  it('each see only their own chats, in both tabs of the guide’s page', async () => {
    const first = await Shell.open(stage, GUIDE);
    const signIn = async (name) => {
      await first.page.bringToFront();
      await first.run((_, name) => (find('[name=name]').value = name), name);
      await first.press('Sign in');
      await until(async () => (await first.attribute('sync')) === 'synced');
    };
    await exchange(first, 'As a guest', 'Welcome');
    await signIn('ann');
    await first.run((chat) => chat.newThread());
    await exchange(first, 'Ann’s secret', 'Kept for her');
    const second = await Shell.open(stage);
    await second.shows('Kept for her');
    await second.type('Ann’s draft');
    await until(async () => (await first.dump()).includes('Ann’s draft'));

    const warnings = [];
    first.page.on('dialog', (dialog) => (warnings.push(dialog.message()), dialog.accept()));
    await first.press('Sign out');
    for (const tab of [first, second]) {
      await until(() => tab.run((chat) => chat.userId === 'anonymous' && chat.status === 'idle'));
    }
    await signIn('bob');
    await exchange(first, 'Bob’s question', 'For him');
    for (const tab of [first, second]) {
      await tab.lists(['Bob’s question']);
      expect(await undoAndRedo(tab)).not.to.include('Ann');
    }
    expect(await first.dump()).not.to.match(/Ann|guest|for her/);
    await first.run((chat) => chat.syncNow());
    expect(await titlesOf('ann')).to.eql(['Ann’s secret', 'As a guest']);
    expect(await titlesOf('bob')).to.eql(['Bob’s question']);

    // Redo has left words in a composer. With those gone, nothing is left to warn of.
    for (const tab of [first, second]) await tab.run((chat) => chat.conversation.draft.set(''));
    await until(() => first.run(async (chat) => !(await chat.repository.getUnsynced('bob'))[0]));
    await first.press('Sign out');
    await first.lists([]);
    await signIn('ann');
    await second.lists(['Ann’s secret', 'As a guest']);
    expect(warnings.map((words) => words.slice(0, 15))).to.eql(['1 of your chats']);
  });

  it('each see only their own chats on a page with `remote` and no user-id', async () => {
    const chat = await Shell.open(stage, shellPage('remote="/threads"'));
    const visit = async (user) => {
      await setCookie(chat, user);
      await chat.goto(stage.site.origin);
    };
    await visit('ann');
    await exchange(chat, 'Ann’s secret', 'Kept for her');
    await chat.lists(['Ann’s secret']);
    await until(async () => (await titlesOf('ann')).length > 0);

    await visit('bob');
    await exchange(chat, 'Bob’s question', 'For him');
    await chat.lists(['Bob’s question']);
    await until(async () => (await titlesOf('bob')).length > 0);

    await setCookie(chat, 'ann');
    await chat.run((chat) => chat.syncNow());
    await chat.shows('Kept for her');
    await chat.lists(['Ann’s secret']);
    expect([await titlesOf('ann'), await titlesOf('bob')]).to.eql([
      ['Ann’s secret'],
      ['Bob’s question'],
    ]);
  });

  it('leave nothing of the first in the composer or the live region', async () => {
    const chat = await stage.open(chatPage('user-id="ann"'));
    const other = await stage.open();
    await other.type('Ann in another tab');
    await chat.run((boundary) => boundary.newThread());
    await exchange(chat, 'Hello', 'Private words');
    await chat.type('Ann’s draft');
    await chat.page.keyboard.press('Backspace');
    const heard = await chat.run(async (boundary) => {
      const region = find('.announcer');
      region.append('Private words');
      boundary.userId = 'bob';
      await boundary.repository.forgetUser('ann');
      return region.textContent;
    });
    expect([heard, await undoAndRedo(chat)]).to.eql(['', '']);
    await other.composerEmpties();
    expect(await undoAndRedo(other)).to.equal('');
    await until(async () => !(await chat.dump()).includes('Ann'));
  });

  for (const hook of ['headers', 'beforeSend']) {
    it(`do not share a message whose ${hook} was pending`, async () => {
      const code = `boundary.${hook} = () => new Promise((resolve) => (window.release = resolve));`;
      const chat = await stage.open(chatPage('user-id="ann"', setUp(code)));
      await chat.ask('Ann’s question');
      await until(() => chat.run(() => !!window.release));
      await chat.run((boundary, hook) => {
        boundary.userId = 'bob';
        boundary[hook] = undefined;
        release(hook === 'headers' ? { authorization: 'bob' } : undefined);
      }, hook);
      await chat.restored();
      expect(await exchange(chat, 'Bob’s question')).to.eql(['user: Bob’s question']);
      await chat.run((boundary) => (boundary.userId = 'ann'));
      await until(async () => (await chat.draft()) === 'Ann’s question');
      expect(stage.model.requests).to.have.length(1);
    });
  }

  describe('when the second has opened the agent', () => {
    const withToken = (user) => setUp(`boundary.headers = { authorization: '${user}' };`);
    const open = async (user, more = '') => {
      const chat = await stage.open(chatPage(`user-id="${user}"`, more), `/${user}`);
      await setCookie(chat, user);
      return chat;
    };
    const credentialsOf = ({ headers }) => [headers.authorization, headers.cookie];

    it('do not have the first one’s 429 retried', async () => {
      const ann = await open('ann');
      await ann.ask('Tell me');
      const refused = await stage.model.next();
      await open('bob');
      refused.fail(429, {}, { 'retry-after': '0' });
      await ann.shows('Someone else has signed in');
      expect(stage.model.requests).to.have.length(1);
      await setCookie(ann, 'ann');
      await ann.press('Retry');
      expect(credentialsOf(await stage.model.next())).to.eql([undefined, 'user=ann']);
    });

    it('hold the first one’s queue until she acts again', async () => {
      const ann = await open('ann');
      await setOnline(ann, false);
      await ann.ask('Queued');
      await ann.becomes('queued');
      const bob = await open('bob');
      await setOnline(ann, true);
      await ann.shows('Someone else has signed in');
      expect(await exchange(bob, 'Mine')).to.eql(['user: Mine']);
      expect(await ann.attribute('status')).to.equal('queued');
      await setCookie(ann, 'ann');
      await ann.ask('Back again');
      expect((await stage.model.next()).lines).to.eql(['user: Queued']);
    });

    it('hold the first one’s tools', async () => {
      const code = `boundary.tools = [{ name: 'pay', execute: () => (document.title = 'Paid') }];`;
      const ann = await open('ann', setUp(code));
      const reply = await begin(ann);
      await open('bob');
      reply.call('a', 'pay').end('tool_calls');
      await ann.shows('Someone else has signed in');
      expect([await ann.page.title(), await ann.attribute('status')]).to.eql([
        'Chat',
        'awaiting-input',
      ]);
    });

    it('both go on if each has headers, which the first sends without cookies', async () => {
      const ann = await open('ann', withToken('ann'));
      await ann.ask('Tell me');
      const refused = await stage.model.next();
      const bob = await open('bob', withToken('bob'));
      refused.fail(429, {}, { 'retry-after': '0' });
      const retried = await stage.model.next();
      expect(credentialsOf(retried)).to.eql(['ann', undefined]);
      retried.text('For Ann').end();
      await ann.shows('For Ann');
      await exchange(bob);
    });
  });
});

describe('a draft under redact', () => {
  const stage = useStage();
  const TYPED = 'Mail zq.visitor@example.org, card 4111111111111111';

  it('comes back as typed, and reaches the profile’s files only sealed', async () => {
    const userDataDir = await mkdtemp(join(tmpdir(), 'threadkeep-'));
    const browser = await launch({ userDataDir });
    try {
      stage.site.routes['/'] = chatPage('redact="email card" thread-id="findable"');
      const chat = await (await stage.tab(browser)).goto(stage.site.origin);
      // Each key is stored before the next is pressed.
      for (const key of TYPED) {
        const before = await chat.dump();
        await chat.type(key);
        await until(async () => (await chat.dump()) !== before);
      }
      await chat.run((boundary) => boundary.newThread());
      await chat.reload();
      await until(async () => (await chat.draft()) === TYPED);
      await chat.ask('');
      expect((await stage.model.next()).lines).to.eql([`user: ${TYPED}`]);
      await browser.close();

      const entries = await readdir(userDataDir, { recursive: true, withFileTypes: true });
      const files = entries.filter((entry) => entry.isFile());
      const bytes = Buffer.concat(
        await Promise.all(files.map(({ parentPath, name }) => readFile(join(parentPath, name)))),
      );
      const holds = (text) => ['latin1', 'utf16le'].some((as) => bytes.includes(text, 0, as));
      expect(['findable', 'zq.vis', 'card 41'].map(holds)).to.eql([true, false, false]);
    } finally {
      await browser.close();
      await rm(userDataDir, { recursive: true, force: true, maxRetries: 5 });
    }
  });
});
