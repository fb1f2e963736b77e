import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import {
  becomes,
  exchange,
  manualClient,
  mount,
  mountBoundary,
  record,
} from '../../support/boundary.js';
import { rejection, until } from '../../support/builders.js';

describe('<agent-boundary> under a framework', () => {
  describe('with `defer-hydration`', () => {
    it('opens nothing until it is removed, and then starts as the user it was given', async () => {
      const stored = await mountBoundary({ client: manualClient() });
      await exchange(stored, 'Hi', 'Hello');
      const boundary = mount('agent-boundary', { deferHydration: true, innerHTML: '<p>Note</p>' });
      const restores = record(boundary, 'restore');
      // One that is not deferred has had time to start.
      await mountBoundary();
      expect((await rejection(boundary.send('Early'))).code).to.equal('invalid');
      expect([boundary.hasUpdated, boundary.threadId]).to.eql([false, '']);
      expect(boundary.firstChild.checkVisibility()).to.equal(true);

      Object.assign(boundary, { userId: stored.userId, worker: 'off' });
      boundary.removeAttribute('defer-hydration');
      await becomes(boundary, 'idle');
      expect(restores.map(({ threadId }) => threadId)).to.eql([stored.threadId]);
      expect(boundary.shadowRoot.querySelectorAll('slot')).to.have.length(1);
    });

    it('goes on if it is set after the start', async () => {
      const boundary = await mountBoundary({ client: manualClient() });
      boundary.deferHydration = true;
      await exchange(boundary, 'Hi', 'Hello');
      expect(await boundary.getMessageHistory()).to.have.length(2);
    });
  });

  describe('with `threadId` from a router', () => {
    async function routed(properties = {}) {
      const boundary = await mountBoundary({ client: manualClient(), ...properties });
      const [changes, restores] = [record(boundary, 'thread-change'), record(boundary, 'restore')];
      boundary.addEventListener('threadkeep-thread-change', ({ detail }) => {
        boundary.threadId = detail.threadId;
      });
      return { boundary, restores, told: () => changes.map(({ threadId }) => threadId) };
    }

    it('names the first thread once, at its first message, and does not open it again', async () => {
      const { boundary, told, restores } = await routed();
      expect(told()).to.eql([]);
      restores.length = 0;
      await exchange(boundary, 'One', 'Yes');
      await exchange(boundary, 'Two', 'Yes');
      expect([told(), restores]).to.eql([[boundary.threadId], []]);
    });

    it('says nothing of a thread that the host named, or of a vetoed message', async () => {
      const named = await routed({ threadId: createId() });
      await exchange(named.boundary, 'One', 'Yes');
      const vetoed = await routed({ beforeSend: () => false });
      expect(await vetoed.boundary.send('One')).to.equal(false);
      expect([named.told(), vetoed.told()]).to.eql([[], []]);
    });

    it('stays on the thread in view when the id is taken away, and after a reload', async () => {
      const { boundary } = await routed();
      await exchange(boundary, 'A', 'Yes');
      const first = boundary.threadId;
      await boundary.newThread();
      await exchange(boundary, 'B', 'Yes');
      boundary.threadId = first;
      await until(
        () => boundary.conversation.state.turns[0]?.turn.input[0].contents[0].text === 'A',
      );
      const { conversation } = boundary.session;
      boundary.threadId = undefined;
      await boundary.updateComplete;
      expect(boundary.session.conversation).to.equal(conversation);
      expect((await mountBoundary({ userId: boundary.userId })).threadId).to.equal(first);
    });

    it('does not carry a thread over to the next user', async () => {
      const { boundary } = await routed({ threadId: 'of-the-first-user' });
      Object.assign(boundary, { threadId: undefined, userId: createId() });
      await boundary.getMessageHistory();
      expect(boundary.threadId).not.to.be.oneOf(['', 'of-the-first-user']);
    });
  });

  it('names in the console, once, an object that keeps being made anew', async () => {
    const boundary = await mountBoundary();
    const [warn, warnings] = [console.warn, []];
    console.warn = (message) => warnings.push(message);
    try {
      for (let render = 0; render < 5; render++) {
        Object.assign(boundary, { redactor: { redact: (text) => text }, tools: [], body: {} });
        await boundary.updateComplete;
      }
    } finally {
      console.warn = warn;
    }
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.include('`redactor` keeps being made anew');
  });
});
