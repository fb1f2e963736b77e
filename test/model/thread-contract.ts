import { expect } from 'chai';
import { lines, question, rejection, text } from '../support/builders.js';

/**
 * What every `IConversationThread` guarantees.
 *
 * @param create Gives a new thread, and a function that opens the same thread afresh.
 */
export function threadContract(create) {
  let thread, reopen;
  const exchange = async (asked, answer, outcome = {}) => {
    await thread.appendUserMessage(question(asked));
    await thread.appendUpdate({ contents: [text(answer)], ...outcome });
    await thread.completeTurn();
  };

  beforeEach(async () => {
    ({ thread, reopen } = await create());
  });
  afterEach(() => thread.completeTurn());

  it('starts empty', async () => {
    expect(await thread.getUpdates()).to.eql([]);
    expect(await thread.getMessageHistory()).to.eql([]);
    expect(thread.threadId).to.be.a('string').that.is.not.empty;
    expect(thread.isStateful).to.equal(false);
    expect(thread.conversationId).to.equal(undefined);
  });

  it('gives out a turn only once it is complete', async () => {
    await thread.appendUserMessage(question('Hi'));
    await thread.appendUpdate({ contents: [text('Hel')] });
    await thread.appendUpdate({ contents: [text('lo')] });
    expect(await thread.getUpdates()).to.eql([]);
    await thread.completeTurn();
    expect(lines(await thread.getMessageHistory())).to.eql(['user: Hi', 'assistant: Hello']);
  });

  it('includes the questions in its updates, and ends each turn with its outcome', async () => {
    await exchange('One', 'First', { usage: { outputTokens: 3 } });
    await exchange('Two', 'Second', { finishReason: 'length' });
    const updates = await (await reopen()).getUpdates();
    expect(lines(updates)).to.eql([
      'user: One',
      'assistant: First',
      'user: Two',
      'assistant: Second',
    ]);
    expect(updates[1]).to.deep.include({ finishReason: 'stop', usage: { outputTokens: 3 } });
    expect(updates[3].finishReason).to.equal('length');
  });

  it('keeps the order of calls that are not awaited', async () => {
    thread.appendUserMessage(question('Hi'));
    for (const letter of 'abc') thread.appendUpdate({ contents: [text(letter)] });
    thread.completeTurn();
    expect(lines(await thread.getMessageHistory())).to.eql(['user: Hi', 'assistant: abc']);
  });

  it('refuses an update with no open turn, and completes nothing quietly', async () => {
    expect((await rejection(thread.appendUpdate({ contents: [] }))).code).to.equal('no-open-turn');
    await thread.completeTurn();
    expect(await thread.getUpdates()).to.eql([]);
  });

  it('refuses a second question as busy, here or elsewhere, and keeps the first', async () => {
    await thread.appendUserMessage(question('One'));
    for (const other of [thread, await reopen()]) {
      expect((await rejection(other.appendUserMessage(question('Two')))).code).to.equal('busy');
    }
    await thread.completeTurn();
    expect(lines(await thread.getMessageHistory())).to.eql(['user: One']);
  });

  it('names what is wrong with a malformed message', async () => {
    const error = await rejection(thread.appendUserMessage({ role: 'user', contents: 'Hi' }));
    expect(error.message).to.match(/contents.*Array/);
  });

  it('gives the latest conversation id', async () => {
    await exchange('One', 'First', { conversationId: 'a' });
    await exchange('Two', 'Second', { conversationId: 'b' });
    await exchange('Three', 'Third');
    expect(thread.conversationId).to.equal('b');
  });

  it('gives back every turn of a thread longer than a page', async () => {
    for (let index = 0; index < 18; index++) await exchange(`Q${index}`, `A${index}`);
    const history = lines(await (await reopen()).getMessageHistory());
    expect(history).to.have.length(36);
    expect([history[0], history[35]]).to.eql(['user: Q0', 'assistant: A17']);
  });

  it('gives back files and tool calls as they were', async () => {
    const file = {
      type: 'data',
      name: 'a.bin',
      blob: new Blob([Uint8Array.of(0, 255)], { type: 'x/y' }),
    };
    const call = { type: 'tool-call', callId: 'c', name: 'f', arguments: { a: [1] } };
    await thread.appendUserMessage({ role: 'user', contents: [file] });
    await thread.appendUpdate({ contents: [call] });
    await thread.completeTurn();
    const [asked, answer] = await (await reopen()).getMessageHistory();
    const [{ name, blob }] = asked.contents;
    expect([name, blob.type, ...new Uint8Array(await blob.arrayBuffer())]).to.eql([
      'a.bin',
      'x/y',
      0,
      255,
    ]);
    expect(answer.contents).to.eql([call]);
  });
}
