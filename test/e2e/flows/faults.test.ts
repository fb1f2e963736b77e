import { readFile } from 'node:fs/promises';
import { expect } from 'chai';
import { until } from '../../support/builders.js';
import { scenes, setUp } from '../support/scenes.js';
import { chatPage, startSite } from '../support/site.js';
import { useStage } from '../support/stage.js';

const WORKER = '/dist/threadkeep-worker.js';

describe('a fault', () => {
  const stage = useStage();
  const { begin, exchange, journaled } = scenes(stage);

  describe('of the worker’s file', () => {
    const built = () => readFile(new URL(`../../..${WORKER}`, import.meta.url), 'utf8');

    for (const [fault, route] of [
      ['missing', (_, response) => response.writeHead(404).end()],
      ['a page of HTML', { body: '<p>Not found', headers: { 'content-type': 'text/html' } }],
      ['broken', 'throw new Error("Broken")'],
    ]) {
      it(`that is ${fault} leaves runs to the page`, async () => {
        stage.site.routes[WORKER] = route;
        const chat = await stage.open(chatPage());
        await exchange(chat);
        expect(await chat.attribute('mode')).to.equal('page');
      });
    }

    it('from another release leaves runs to the page, and the new one is fetched', async () => {
      stage.site.routes[WORKER] =
        'onmessage = ({ ports }) => ports[0].postMessage({ threadkeep: 0 })';
      const chat = await stage.open(chatPage());
      await exchange(chat);
      expect(await chat.attribute('mode')).to.equal('page');
      delete stage.site.routes[WORKER];
      await chat.reload();
      await until(() => stage.site.requested.filter((path) => path === WORKER).length > 1);
    });

    it('that hangs on a later visit holds nothing up', async () => {
      const chat = await stage.open(chatPage());
      stage.site.routes[WORKER] = () => undefined;
      await chat.reload();
      await until(() => stage.site.requested.filter((path) => path === WORKER).length > 1);
      await exchange(await chat.reload());
      expect(await chat.attribute('mode')).to.equal('worker');
    });

    it('that changes mid-reply costs nothing', async () => {
      const chat = await stage.open(chatPage());
      const reply = await begin(chat);
      stage.site.routes[WORKER] = `${await built()}\n// The next release`;
      await chat.reload();
      await until(() =>
        chat.run(async () => !!(await navigator.serviceWorker.getRegistrations())[0].waiting),
      );
      reply.text('omega').end();
      await chat.shows('alpha omega');
      await chat.becomes('idle');
      await exchange(chat);
      expect([await chat.attribute('mode'), stage.model.requests.length]).to.eql(['worker', 2]);
    });
  });

  describe('of the database', () => {
    const settle = (chat, call, ...values) =>
      chat.run(
        (_, call, values) =>
          new Promise((resolve, reject) => {
            const request = indexedDB[call](...values);
            request.onsuccess = () => resolve(void request.result?.close());
            request.onerror = () => reject(request.error);
          }),
        call,
        values,
      );

    async function openWithOther(attributes = '', more = '') {
      const chat = await stage.open(chatPage(attributes, more));
      await exchange(chat, 'Earlier', 'Before');
      stage.site.routes['/other'] = '<p>Another tab';
      const other = await stage.tab();
      await other.page.goto(`${stage.site.origin}/other`);
      await chat.page.bringToFront();
      return { chat, other };
    }

    it('deleted by another tab mid-reply keeps that reply', async () => {
      const { chat, other } = await openWithOther();
      const reply = await begin(chat);
      await settle(other, 'deleteDatabase', 'threadkeep');
      reply.text('omega').end();
      await chat.shows('alpha omega');
      await chat.becomes('idle');
      expect(await exchange(chat)).to.eql([
        'user: Tell me',
        'assistant: alpha omega',
        'user: Still there?',
      ]);
      await (await chat.reload()).shows('alpha omega');
    });

    it('evicted under an open page is owned up to at the next message', async () => {
      const { chat, other } = await openWithOther();
      await settle(other, 'deleteDatabase', 'threadkeep');
      expect(await exchange(chat)).to.eql(['user: Still there?']);
      await chat.shows('This chat was deleted');
      await exchange(chat, 'And now?', 'Now too');
      expect(await chat.count('deleted')).to.equal(0);
      expect(await (await chat.reload()).history()).to.have.length(4);
    });

    it('upgraded by another tab lets go, says so, and keeps the message', async () => {
      const { chat, other } = await openWithOther();
      await settle(other, 'open', 'threadkeep', 99);
      await chat.ask('Unsent');
      await chat.shows('saved by a newer version');
      expect([await chat.draft(), await chat.count('Before')]).to.eql(['Unsent', 1]);
      expect(stage.model.requests).to.have.length(1);
    });

    it('upgraded mid-reply still shows the whole thread', async () => {
      const { chat, other } = await openWithOther();
      const reply = await begin(chat);
      await settle(other, 'open', 'threadkeep', 99);
      reply.text('omega').end();
      await chat.shows('saved by a newer version');
      await chat.becomes('idle');
      await chat.shows('alpha omega');
      expect(await chat.count('Before')).to.equal(1);
    });

    // As Safari does it: the connection stays open, and every transaction is refused.
    const DROPPING = `<script>
      const { transaction } = IDBDatabase.prototype;
      IDBDatabase.prototype.transaction = function (...args) {
        window.connection = this;
        if (!window.isDropped) return transaction.apply(this, args);
        throw new DOMException('Connection to Indexed Database server lost.', 'UnknownError');
      };
    </script>`;

    it('closed mid-reply is opened again', async () => {
      const chat = await stage.open(chatPage('worker="off"', DROPPING));
      const reply = await begin(chat);
      await chat.run(() => connection.close());
      reply.text('omega').end();
      await chat.becomes('idle');
      expect(await (await chat.reload()).history()).to.eql([
        'user: Tell me',
        'assistant: alpha omega',
      ]);
    });

    it('that drops for a while keeps the thread on screen, and heals by itself', async () => {
      const chat = await stage.open(chatPage('', DROPPING));
      const reply = await begin(chat);
      await chat.run(() => (window.isDropped = true));
      reply.text('omega').end();
      await chat.becomes('error');
      await chat.shows('server lost');
      await chat.shows('alpha omega');
      await chat.run(() => (window.isDropped = false));
      await chat.becomes('idle');
      await exchange(chat);
      expect([await chat.attribute('mode'), await chat.count('server lost')]).to.eql(['worker', 0]);
    });

    it('that drops for good leaves a chat that goes on in memory', async () => {
      const chat = await stage.open(chatPage('', DROPPING));
      await exchange(chat, 'Earlier', 'Before');
      await chat.run(() => (window.isDropped = true));
      expect(await exchange(chat)).to.eql([
        'user: Earlier',
        'assistant: Before',
        'user: Still there?',
      ]);
      await chat.shows('could not be saved');
      expect(await chat.attribute('mode')).to.equal('memory');
      expect(await (await chat.reload()).history()).to.have.length(2);
    });

    it('that refuses files, as a private window may, still keeps them', async () => {
      const refusing = `<script>
        const { put } = IDBObjectStore.prototype;
        IDBObjectStore.prototype.put = function (value, key) {
          if (!value.entry?.payload?.files?.length) return put.call(this, value, key);
          sessionStorage.refused = true;
          throw new DOMException('Error preparing Blob/File data to be stored.', 'UnknownError');
        };
      </script>`;
      const chat = await stage.open(chatPage('worker="off"', refusing));
      await chat.run((boundary) =>
        boundary.send([
          { type: 'data', name: 'a.txt', blob: new Blob(['In it'], { type: 'text/plain' }) },
        ]),
      );
      const reply = await stage.model.next();
      expect(JSON.stringify(reply.body)).to.contain('In it');
      reply.text('Read').end();
      await chat.becomes('idle');
      const kept = await (
        await chat.reload()
      ).run(async (boundary) => {
        const [{ contents }] = await boundary.getMessageHistory();
        return [sessionStorage.refused, await contents[0].blob.text()];
      });
      expect(kept).to.eql(['true', 'In it']);
    });

    it('deleted under a run that then dies leaves none of its words in a later turn', async () => {
      const { chat, other } = await openWithOther('worker="off"');
      const lost = await begin(chat, 'Lost', 'first');
      await journaled(chat, 'first ');
      await settle(other, 'deleteDatabase', 'threadkeep');
      lost.text('stray');
      await journaled(chat, 'stray');
      await chat.run((boundary) => void (sessionStorage.thread = boundary.threadId));
      await chat.reload();
      await chat.run((boundary) => boundary.openThread(sessionStorage.thread));
      await begin(chat);
      await journaled(chat);
      // Firefox may leave the first run time to commit its own turn, as interrupted too.
      await (await chat.reload()).shows('alpha The reply was interrupted');
      expect((await chat.history()).slice(-2)).to.eql(['user: Tell me', 'assistant: alpha ']);
    });
  });

  describe('of the endpoint', () => {
    it('that stalls ends the reply, and keeps what came', async () => {
      const chat = await stage.open(chatPage('stall-timeout="1000"'));
      await chat.ask('Tell me');
      const reply = (await stage.model.next()).text('alpha');
      await chat.shows('stopped responding');
      await until(() => reply.isClosed);
      expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha']);
    });

    it('that garbles its stream does not pass for a whole reply', async () => {
      const chat = await stage.open(chatPage());
      const reply = await begin(chat);
      reply.response.write('data: {"choices":[{"del\u0000\n\n');
      reply.text('omega').end();
      await chat.becomes('error');
      await chat.shows('not a chat reply');
      expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha ']);
      await exchange(chat);
    });

    it('that refuses the connection keeps the question for Retry', async () => {
      const closed = await startSite();
      closed.close();
      const chat = await stage.open(chatPage(`endpoint="${closed.origin}/v1"`));
      await chat.ask('Tell me');
      await chat.shows('Could not reach the assistant');
      await (await chat.reload()).run((boundary) => (boundary.endpoint = '/v1/chat/completions'));
      await chat.press('Retry');
      expect((await stage.model.next()).lines).to.eql(['user: Tell me']);
    });

    it('that asks for patience shows the wait, through a reload too', async () => {
      const chat = await stage.open(chatPage());
      await chat.ask('Tell me');
      (await stage.model.next()).fail(429, {}, { 'retry-after': '3' });
      await chat.shows('Trying again at');
      await (await chat.reload()).shows('Trying again at');
      (await stage.model.next()).text('At last').end();
      await chat.shows('At last');
      expect([await chat.count('Trying again'), await chat.count('Tell me')]).to.eql([0, 1]);
    });
  });

  it('of the clock, set back a year, keeps the order of turns and versions', async () => {
    const chat = await stage.open(chatPage('worker="off"'));
    await exchange(chat, 'Earlier', 'Before');
    const past = '<script>const { now } = Date; Date.now = () => now() - 365 * 864e5</script>';
    stage.site.routes['/'] = chatPage('worker="off"', past);
    await exchange(await chat.reload(), 'Later', 'After');
    await chat.run((boundary) => boundary.retry());
    (await stage.model.next()).text('Anew').end();
    await chat.shows('Anew');
    await chat.becomes('idle');
    expect(await (await stage.open()).history()).to.eql([
      'user: Earlier',
      'assistant: Before ',
      'user: Later',
      'assistant: Anew',
    ]);
  });

  describe('or a change in the host’s own repository', () => {
    /** Has the interface's methods and nothing else of Threadkeep's. */
    const PLAIN = setUp(`
      const inner = new kit.ChatThreadRepository({ root: () => 'own' });
      const plain = {};
      for (const name in inner) {
        plain[name] = (...args) =>
          name === window.failing ? Promise.reject(new Error('Disk on fire')) : inner[name](...args);
      }
      boundary.repository = plain;`);

    it('is no threat to a plain object’s threads, titles or other tabs', async () => {
      const chat = await stage.open(chatPage('', PLAIN));
      await exchange(chat, 'Earlier', 'Before');
      const other = await stage.open();
      await other.shows('Before');
      await other.run(({ repository, threadId }) =>
        repository.renameThread('anonymous', threadId, 'Renamed'),
      );
      await exchange(chat);
      await other.shows('Yes, here');
      const { title, turns } = await other.run(({ repository, threadId }) =>
        repository.getThread('anonymous', threadId),
      );
      expect([title, turns.length, await chat.attribute('mode')]).to.eql(['Renamed', 2, 'page']);
      await other.run(({ repository, threadId }) => repository.deleteThread('anonymous', threadId));
      await chat.shows('This chat was deleted');
      expect(await chat.count('Before')).to.equal(0);
    });

    it('opens its current thread in a new tab, though the chat had opened without it', async () => {
      const chat = await stage.open(chatPage('', PLAIN));
      await exchange(chat, 'Earlier', 'Before');
      const late = await stage.open(chatPage(), '/late');
      await late.run((_, markup) => {
        document.body.append(document.createRange().createContextualFragment(markup));
      }, PLAIN);
      await late.shows('Before');
    });

    it('does not lose the question and the reply so far at a reload, and keeps them sealed', async () => {
      const chat = await stage.open(chatPage('', PLAIN));
      const kept = () =>
        chat.run(async () => {
          const repository = new (await import('/dist/threadkeep.js')).ChatThreadRepository({
            root: () => 'threadkeep',
          });
          const { entryStore } = repository[Symbol.for('threadkeep.context')]().site;
          return entryStore.readRecords('anonymous', { prefix: 'unsaved/' });
        });
      await chat.ask('Secret');
      (await stage.model.next()).text('Halfway');
      await until(async () => (await kept()).length > 1);
      expect(JSON.stringify(await kept())).not.to.match(/Secret|Halfway/);
      await chat.reload();
      await chat.shows('Halfway');
      const { turns } = await chat.run(({ repository, threadId }) =>
        repository.getThread('anonymous', threadId),
      );
      expect(turns.map(({ finishReason }) => finishReason)).to.eql(['interrupted']);
      expect(await exchange(chat)).to.have.length(3);
      await until(async () => (await kept()).length === 0);
    });

    it('that cannot save says so, and goes on in memory', async () => {
      const chat = await stage.open(chatPage('', PLAIN));
      await exchange(chat, 'Earlier', 'Before');
      await chat.run(() => (window.failing = 'saveThread'));
      expect(await exchange(chat)).to.have.length(3);
      await chat.shows('Disk on fire');
      expect(await chat.attribute('mode')).to.equal('memory');
    });
  });
});

describe('a host’s setting', () => {
  const stage = useStage();
  const { exchange, expectSurvival } = scenes(stage);

  it('of a repository with another root keeps threads there, and runs in the worker', async () => {
    const code = `boundary.repository = new kit.ChatThreadRepository({ root: () => 'elsewhere' });`;
    const chat = await stage.open(
      chatPage('wait-for-user', setUp(`${code} boundary.userId = 'u';`)),
    );
    await expectSurvival(chat);
    const names = await chat.run(async () => (await indexedDB.databases()).map(({ name }) => name));
    expect(names).to.eql(['elsewhere']);
  });

  it('of a repository in memory stores nothing, and says so', async () => {
    const code = `boundary.repository = new kit.MemoryThreadRepository({ root: () => 'brief' });`;
    const chat = await stage.open(chatPage('', setUp(code)));
    await exchange(chat);
    expect(await chat.attribute('mode')).to.equal('memory');
    expect(await chat.dump()).not.to.contain('Still there');
    expect(await (await chat.reload()).history()).to.eql([]);
  });

  it('of its own protocol runs in the page', async () => {
    const code = `boundary.protocols = { own: {
      encode: ({ messages }) => ({ asked: messages.at(-1).contents[0].text }),
      async *decode(events) {
        for await (const { say } of events) yield { contents: [{ type: 'text', text: say }] };
        yield { contents: [], finishReason: 'stop' };
      },
    } };`;
    const chat = await stage.open(chatPage('protocol="own"', setUp(code)));
    await chat.ask('Hi');
    const reply = await stage.model.next();
    reply.event({ say: 'In its own words' }).response.end();
    await chat.shows('In its own words');
    await chat.becomes('idle');
    expect([reply.body, await chat.attribute('mode')]).to.eql([{ asked: 'Hi' }, 'page']);
  });
});
