import { expect } from '@open-wc/testing';
import { deleteDB, openDB } from 'idb';
import { createId } from '../../src/model/ids.js';
import { withDatabase } from '../../src/storage/database.js';
import { rejection } from '../support/builders.js';

describe('withDatabase', () => {
  let name;
  beforeEach(() => (name = createId()));
  const put = (value) => withDatabase(name, (database) => database.put('counters', value, 'key'));
  const get = () => withDatabase(name, (database) => database.get('counters', 'key'));

  it('opens a closed connection again, for all the work that met it', async () => {
    await put(1);
    await withDatabase(name, async (database) => database.close());
    expect(await Promise.all([get(), get(), get()])).to.eql([1, 1, 1]);
  });

  for (const [cause, code, tries] of [
    ['UnknownError', 'storage', 2],
    ['QuotaExceededError', 'storage-full', 1],
  ]) {
    it(`reports a lasting ${cause} as ${code}`, async () => {
      let count = 0;
      const work = async () => {
        count++;
        throw new DOMException('Refused', cause);
      };
      expect([(await rejection(withDatabase(name, work))).code, count]).to.eql([code, tries]);
    });
  }

  it('lets go for a deletion, and starts empty', async () => {
    await put(1);
    await deleteDB(name);
    expect(await get()).to.equal(undefined);
  });

  it('lets go for an upgrade, and leaves the newer data alone', async () => {
    await put(1);
    const newer = await openDB(name, 99);
    expect((await rejection(put(2))).code).to.equal('newer-format');
    expect(await newer.get('counters', 'key')).to.equal(1);
    newer.close();
  });

  it('holds up no other page from the back/forward cache, and goes on when it is back', async () => {
    const tell = (type) => dispatchEvent(new PageTransitionEvent(type, { persisted: true }));
    await put(1);
    const begun = Promise.withResolvers<void>();
    const reading = withDatabase(name, async (database) => {
      const { store } = database.transaction('counters');
      begun.resolve();
      while ((await store.get('key')) === 1);
      return 'changed';
    });
    await begun.promise;
    tell('pagehide');
    const writing = put(3);
    const other = await openDB(name);
    await other.put('counters', 2, 'key');
    expect(await other.get('counters', 'key')).to.equal(2);
    other.close();
    tell('pageshow');
    await writing;
    expect([await reading, await get()]).to.eql(['changed', 3]);
  });

  it('leaves no rejection unhandled when a read is aborted', async () => {
    const unhandled = [];
    const listening = new AbortController();
    const marker = new Error('The last rejection');
    const heard = new Promise((resolve) => {
      const listener = (event) => {
        event.preventDefault();
        event.stopImmediatePropagation();
        if (event.reason === marker) resolve(undefined);
        else unhandled.push(event.reason);
      };
      addEventListener('unhandledrejection', listener, { capture: true, signal: listening.signal });
    });
    const aborted = withDatabase(name, (database) => {
      const transaction = database.transaction('counters');
      const reading = transaction.store.get('key');
      transaction.abort();
      return reading;
    });
    expect((await rejection(aborted)).code).to.equal('storage');
    await get();
    void Promise.reject(marker);
    await heard;
    listening.abort();
    expect(unhandled).to.eql([]);
  });
});
