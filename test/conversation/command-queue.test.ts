import { expect } from 'chai';
import { CommandQueue } from '../../src/conversation/command-queue.js';
import { rejection } from '../support/builders.js';

describe('A queue of commands', () => {
  let queue, log;
  beforeEach(() => void ([queue, log] = [new CommandQueue(), []]));

  const noting = (name) => async () => (log.push(name), name);
  const settle = () => new Promise((resolve) => setImmediate(resolve));

  /** Adds a command that lasts until the function that this gives is called. */
  function addSlow(name) {
    let end;
    const ended = new Promise((resolve) => (end = resolve));
    void queue.add(() => ended.then(noting(name)));
    return end;
  }

  it('runs one at a time, in order, and gives each its own result', async () => {
    const end = addSlow('slow');
    const results = Promise.all([queue.add(noting('a')), queue.addUrgent(noting('b'))]);
    await settle();
    expect(log).to.eql([]);
    end();
    expect(await results).to.eql(['a', 'b']);
    expect(log).to.eql(['slow', 'a', 'b']);
  });

  for (const method of ['add', 'addUrgent']) {
    it(`goes on after a command that was given to \`${method}\` rejects or throws`, async () => {
      const error = new Error('No');
      const throwing = () => {
        throw error;
      };
      const failures = [() => Promise.reject(error), throwing].map((command) =>
        rejection(queue[method](command)),
      );
      expect(await queue.add(noting('next'))).to.equal('next');
      expect(await Promise.all(failures)).to.eql([error, error]);
    });
  }

  it('lets urgent commands, and no others, pass one that is held up, each once', async () => {
    const end = addSlow('slow');
    void queue.add(noting('plain'));
    const early = queue.addUrgent(noting('early'));
    queue.holdUp();
    await Promise.all([early, queue.addUrgent(noting('late'))]);
    end();
    await queue.add(noting('last'));
    expect(log).to.eql(['early', 'late', 'slow', 'plain', 'last']);
  });

  it('keeps later commands behind an urgent one that has gone ahead', async () => {
    const end = addSlow('slow');
    let endUrgent;
    queue.holdUp();
    void queue.addUrgent(() => new Promise((resolve) => (endUrgent = resolve)));
    const last = queue.add(noting('last'));
    end();
    await settle();
    expect(log).to.eql(['slow']);
    endUrgent();
    await last;
  });

  it('is held up only for as long as the command that said so', async () => {
    await queue.add(async () => queue.holdUp());
    const end = addSlow('slow');
    const urgent = queue.addUrgent(noting('urgent'));
    await settle();
    end();
    await urgent;
    expect(log).to.eql(['slow', 'urgent']);
  });

  it('puts what is given within a command straight after it, in order', async () => {
    const addBoth = () => ['a', 'b'].forEach((name) => void queue.add(noting(name)));
    void queue.add(async () => {
      queue.within(addBoth);
      void queue.add(noting('afterwards'));
    });
    await queue.add(noting('waiting'));
    await settle();
    expect(log).to.eql(['a', 'b', 'waiting', 'afterwards']);
  });
});
