import { expect } from 'chai';
import { text } from '../support/builders.js';
import { asReleased, Chat } from './chat.js';
import { IMAGE, TOOLS } from './histories.js';
import { aiSdk } from './stand-ins/ai-sdk.js';
import { anthropic, isThinking } from './stand-ins/anthropic.js';
import { demand, GUARDED_TOOL, SERVER_TOOL } from './stand-ins/stand-in.js';

const thinks = (...thinking) => ({ thinking, text: 'Yes.' });
const calling = (name, words, ...thinking) => ({ thinking, calls: [{ name, input: { words } }] });

/** The thinking in the last request that reached Anthropic. Redacted thinking reads as `?`. */
function thinkingSent({ standIn, log }) {
  const { messages } = (standIn.upstream ?? log).at(-1).body;
  const blocks = messages.flatMap(({ content }) => content).filter(isThinking);
  return blocks.map(({ thinking = '?' }) => thinking).join();
}

for (const [protocol, createStandIn] of [
  ['anthropic', anthropic],
  ['ai-sdk', () => aiSdk('anthropic')],
]) {
  describe(`Claude’s thinking over ${protocol}`, () => {
    let chat;
    const open = (settings?) => new Chat(protocol, createStandIn(), { tools: TOOLS, ...settings });
    afterEach(() => expect(chat.refusals).to.eql([]));

    it('goes back whole while the history only grows', async () => {
      chat = open({ redacts: true, instructions: 'Be brief.' });
      await chat.ask([text('One'), IMAGE], thinks('a', ''));
      await chat.ask('Two', calling('weather', 'Oslo', 'b'));
      await chat.proceed(thinks('c'));
      await chat.ask('Three');
      expect(thinkingSent(chat)).to.equal('a,?,b,c');
    });

    it('is kept up to an old picture that becomes a note, and from then on', async () => {
      chat = open();
      await chat.ask('Before', thinks('a'));
      await chat.ask([text('Look'), IMAGE], thinks('b'));
      for (const thought of 'cdefg') await chat.ask('More', thinks(thought));
      expect(thinkingSent(chat)).to.equal('a,b,c,d,e,f');
      // Twenty more pictures leave no room for the first.
      await chat.ask([text('More'), ...Array(20).fill(IMAGE)], thinks('h'));
      expect(thinkingSent(chat)).to.equal('a');
      await chat.ask('More');
      expect(thinkingSent(chat)).to.equal('a,h');
    });

    it('is left out once the budget has cut what it followed', async () => {
      chat = open({ budget: 1400 });
      await chat.ask('Long. '.repeat(120), thinks('a'));
      await chat.ask('Long. '.repeat(120), thinks('b'));
      await chat.ask('Third', thinks('c'));
      expect(thinkingSent(chat)).to.equal('');
      await chat.ask('Fourth');
      expect(thinkingSent(chat)).to.equal('c');
    });

    for (const [field, first, second] of [
      ['instructions', 'It is May 3.', 'It is May 4.'],
      ['tools', TOOLS, TOOLS.slice(1)],
      ['body', { system: 'Be brief.' }, { system: 'Be terse.' }],
    ]) {
      it(`follows a change of ${field}, and a change back`, async () => {
        chat = open({ [field]: first });
        await chat.ask('One', thinks('a'));
        chat.settings[field] = second;
        await chat.ask('Two', thinks('b'));
        expect(thinkingSent(chat)).to.equal('');
        await chat.ask('Three', thinks('c'));
        expect(thinkingSent(chat)).to.equal('b');
        chat.settings[field] = first;
        await chat.ask('Four');
        expect(thinkingSent(chat)).to.equal('a');
      });
    }

    it('leaves no gap where masking changed a thought', async () => {
      chat = open({ redacts: true });
      for (const thought of ['a', 'Is it ann@example.com?', 'c'])
        await chat.ask('More', thinks(thought));
      await chat.ask('More');
      expect(thinkingSent(chat)).to.equal('a,c');
    });

    it('is left out after a masked question, or a masked call in its own reply', async () => {
      chat = open({ redacts: true });
      await chat.ask('One', thinks('a'));
      await chat.ask('I am ab@c.de', thinks('b'));
      // The model thinks `c` and `d`. Anthropic searches between them, and a route calls after both.
      await chat.ask('Three', {
        ...calling(SERVER_TOOL, 'ann@example.com', 'c', 'd'),
        text: 'So.',
      });
      await chat.ask('Four');
      expect(thinkingSent(chat)).to.equal(protocol === 'anthropic' ? 'a,c' : 'a,c,d');
    });

    it('stores nothing by which a guess at a masked secret could be checked', async () => {
      const storedFor = async (address) => {
        chat = open({ redacts: true });
        return (await chat.ask(`I am ${address}`, thinks('a'))).output;
      };
      expect(await storedFor('ann@example.com')).to.eql(await storedFor('bob@example.org'));
    });

    it('is left out where the first release stored it, with no record of its past', async () => {
      chat = open();
      await chat.ask('One', thinks('a'));
      chat.turns = asReleased(chat.turns);
      chat.settings.instructions = 'Be brief.';
      await chat.ask('Two', thinks('b'));
      await chat.ask('Three');
      expect(thinkingSent(chat)).to.equal('b');
    });

    if (protocol !== 'ai-sdk') return;

    it('is left out after a refusal, which the route words anew in later requests', async () => {
      chat = open();
      await chat.ask('Pay', calling(GUARDED_TOOL, 'Ann', 'a'));
      await chat.proceed(thinks('b'), { approved: false });
      await chat.ask('Then not');
      expect(thinkingSent(chat)).to.equal('a');
    });

    it('is kept after an approval, unless other calls of its step have results', async () => {
      for (const [names, kept] of [
        [[GUARDED_TOOL], 'a,b'],
        [[GUARDED_TOOL, 'weather'], 'a'],
        [[GUARDED_TOOL, SERVER_TOOL], 'a'],
      ]) {
        chat = open();
        const calls = names.map((name) => ({ name, input: { words: 'Ann' } }));
        await chat.ask('Pay', { thinking: ['a'], calls });
        await chat.proceed(thinks('b'));
        await chat.ask('Thanks');
        expect(thinkingSent(chat)).to.equal(kept);
      }
    });
  });
}

describe('a refusal of Claude’s thinking', () => {
  it('is mended once where a proxy changed the request, and does not recur', async () => {
    const service = anthropic();
    let system = 'It is May 3.';
    const proxy = { answer: (body, plan) => service.answer({ ...body, system }, plan) };
    const chat = new Chat('anthropic', proxy);
    await chat.ask('One', thinks('a'));
    system = 'It is May 4.';
    await chat.ask('Two', thinks('b'));
    await chat.ask('Three');
    expect([thinkingSent(chat), chat.refusals.length]).to.eql(['b', 1]);
  });

  it('turns thinking off for an older model that wants it before every call', async () => {
    const service = anthropic();
    const older = {
      answer(body, plan) {
        const first = body.messages.at(-2)?.content[0];
        demand(
          !body.thinking || first?.type !== 'tool_use',
          'When `thinking` is enabled, a final `assistant` message must start with a thinking block.',
        );
        return service.answer(body, plan);
      },
    };
    const body = { thinking: { type: 'enabled', budget_tokens: 1024 } };
    const chat = new Chat('anthropic', older, { redacts: true, body });
    await chat.ask('Where?', calling('locate', 'Ann', 'Is it ann@example.com?'));
    expect((await chat.proceed()).finishReason).to.equal('stop');
  });
});
