import { expect } from 'chai';
import { ThreadkeepError } from '../../src/model/errors.js';
import { HttpAdapter } from '../../src/remote/http-adapter.js';
import { startSync } from '../../src/remote/sync.js';
import { useServers } from '../server/support.js';
import { begin, turn } from '../storage/store-contract.js';
import { rejection, until } from '../support/builders.js';
import { localServer } from './local-server.js';
import { newSite } from './support.js';

describe('startSync', () => {
  const loops = [];
  let server;
  const open = (site = newSite(), options = {}) => {
    const states = [];
    const onState = (state) => states.push(state);
    loops.push(startSync({ site, userId: 'ann', adapter: server.adapter, onState, ...options }));
    const reaches = (status) => until(() => states.at(-1)?.status === status);
    return { site, states, reaches, ...loops.at(-1) };
  };
  beforeEach(() => (server = localServer()));
  afterEach(() => loops.splice(0).forEach(({ stop }) => stop()));

  it('pushes after a notice, and pulls at an interval with a notice', async () => {
    const [a, b] = [open(), open(newSite(), { interval: 20 })];
    const changed = [];
    b.site.bus.listen(({ threadId }) => changed.push(threadId));
    await a.reaches('synced');
    await a.site.entryStore.write('ann', [begin('t'), turn('t', 'x', null, 1)]);
    a.site.bus.post({ type: 'changed', userId: 'ann', threadId: 't' });
    await until(() => changed.includes('t'));
    expect(await b.site.entryStore.readTurns({ userId: 'ann', threadId: 't' })).to.have.length(1);
  });

  it('tries again by itself after a failure', async () => {
    const { exchange } = server.adapter;
    server.adapter.exchange = () => Promise.reject(new ThreadkeepError('network'));
    const a = open();
    await a.reaches('offline');
    server.adapter.exchange = exchange;
    await a.reaches('synced');
    expect(a.states.at(-1).error).to.equal(undefined);
  });

  it('syncs a new change at once, however long the backoff has grown', async () => {
    const { exchange } = server.adapter;
    server.adapter.exchange = () => Promise.reject(new ThreadkeepError('network'));
    const a = open();
    // By now the next try is minutes away.
    for (let failures = 0; failures < 10; failures++) await a.syncNow();
    server.adapter.exchange = exchange;
    await a.site.entryStore.write('ann', [begin('t'), turn('t', 'x', null, 1)]);
    a.site.bus.post({ type: 'changed', userId: 'ann', threadId: 't' });
    await a.reaches('synced');
    expect(await server.site.entryStore.readTurns({ userId: 'ann', threadId: 't' })).to.have.length(
      1,
    );
  });

  it('stops saying synced as soon as a turn has ended', async () => {
    const a = open();
    await a.reaches('synced');
    a.site.bus.post({ type: 'ended', userId: 'ann', threadId: 't' });
    await null;
    expect(a.states.at(-1).status).to.equal('syncing');
    await a.reaches('synced');
  });

  it('halts in every tab when the user changes', async () => {
    const a = open();
    const tab = open(a.site);
    await Promise.all([a.syncNow(), tab.syncNow()]);
    server.user = 'bob';
    await a.syncNow();
    await tab.reaches('halted');
    expect(tab.states.at(-1).error.detail).to.include('Another user');
  });

  it('lets another tab go on once a hung one stops', async () => {
    const hung = open(newSite(), {
      adapter: { id: 'local', exchange: () => new Promise(() => {}) },
    });
    await hung.reaches('syncing');
    const tab = open(hung.site);
    hung.stop();
    await tab.reaches('synced');
    expect(hung.states).to.have.length(1);
  });
});

describe('HttpAdapter', () => {
  const serve = useServers();
  const exchange = async (handler, options = {}) =>
    new HttpAdapter({ url: await serve(handler), ...options }).exchange(
      { entries: [] },
      new AbortController().signal,
    );

  it('asks for fresh headers once after a 401', async () => {
    const tokens = ['stale', 'fresh'];
    const handler = ({ headers }) =>
      Response.json({ ok: true }, { status: headers.get('token') === 'fresh' ? 200 : 401 });
    const headers = () => ({ token: tokens.shift() });
    expect(await exchange(handler, { headers })).to.eql({ ok: true });
  });

  it('turns a web page into a readable error, whatever its status', async () => {
    for (const [status, code] of [
      [200, 'sync'],
      [403, 'unauthorized'],
      [413, 'too-large'],
    ]) {
      const error = await rejection(exchange(() => new Response('<html>', { status })));
      expect(error.code).to.equal(code);
      expect(error.detail).to.include(`${status}`).and.not.include('<');
    }
  });
});
