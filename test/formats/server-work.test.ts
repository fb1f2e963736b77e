import { cpSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { FileChatThreadRepository, PostgresChatThreadRepository } from 'threadkeep/server';
import { describePostgres, useDirectories, usePools } from '../server/support.js';
import { lines, until } from '../support/builders.js';
import { startShop } from './work-sample.js';

const fixture = (name) => new URL(`fixtures/1-work/${name}`, import.meta.url);
const resultsIn = ({ request }) =>
  request.messages.flatMap(({ contents }) => contents).flatMap(({ result }) => result ?? []);

function takesUpItsRuns(load) {
  let shop;
  beforeEach(async () => (shop = await startShop(await load())));
  afterEach(() => shop.close());

  it('still waits for an approval, and then runs the tool once', async () => {
    const chat = await shop.open('approval');
    await until(() => chat.state.status === 'awaiting-input');
    expect(shop.refunds).to.eql([]);
    await chat.approve('refund');
    const reply = await shop.model.next();
    expect(lines(reply.request.messages)).to.eql(['user: Refund me']);
    expect([shop.refunds, resultsIn(reply)]).to.eql([[{ order: 'A7' }], ['Refunded']]);
  });

  it('gives a call that was waiting for a page to the next one that has the tool', async () => {
    await shop.open('page-tool', [{ name: 'where', execute: () => '/basket' }]);
    expect(resultsIn(await shop.model.next())).to.eql(['/basket']);
  });

  it('keeps the reply that a crash cut short, and does not ask again', async () => {
    const chat = await shop.open('open');
    await until(() => chat.state.turns[0]?.turn.finishReason === 'interrupted');
    expect(lines(await chat.getMessageHistory())).to.eql([
      'user: Tell a story',
      'assistant: Once upon',
    ]);
    expect(shop.model.replies).to.eql([]);
  });
}

describe('A server on the files that an earlier release left', () => {
  const newDirectory = useDirectories();
  takesUpItsRuns(() => {
    const root = newDirectory();
    cpSync(fixture('files'), root, { recursive: true });
    return new FileChatThreadRepository({ root: () => root });
  });
});

describePostgres('A server on the tables that an earlier release left', () => {
  const newPool = usePools();
  // Nested, so that the server closes before its pool does.
  describe('with runs in them', () =>
    takesUpItsRuns(async () => {
      const pool = newPool();
      await pool.query(readFileSync(fixture('postgres.sql'), 'utf8'));
      return new PostgresChatThreadRepository({ pool });
    }));
});
