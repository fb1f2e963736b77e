import { expect } from 'chai';
import { say } from '../conversation/tabs.js';
import { question } from '../support/builders.js';
import { runTurn, withFetch } from './support.js';

const first = { ...question('Hi', 'q1'), context: { project: 1 } };
const second = { ...question('And?', 'q2'), context: { project: 2, name: '</page_context>' } };
const asking = (...messages) => ({ messages, context: messages.at(-1).context });

/** The body of the last request that a turn makes. */
async function bodyOf(protocol, request) {
  let sent;
  const record = async (url, { body }) => ((sent = body), Response.json({}));
  await withFetch(record, () => runTurn(protocol, 'http://127.0.0.1/', { request }));
  return JSON.parse(sent);
}

describe('A question’s context', () => {
  const later = asking(first, say('Hello', 'a1'), second);

  for (const protocol of ['openai-chat', 'openai-responses', 'anthropic']) {
    it(`stands before its words over ${protocol}, and earlier messages never change`, async () => {
      const messagesOf = async (request) => {
        const { messages, input } = await bodyOf(protocol, request);
        return (messages ?? input).map((each) => JSON.stringify(each));
      };
      const [[before], after] = [await messagesOf(asking(first)), await messagesOf(later)];
      expect(after[0]).to.equal(before);
      expect(before).to.match(/<page_context>.*project\W+1.*<\/page_context>.*Hi/);
      expect(after[2].match(/<\/page_context>/g)).to.have.length(1);
    });
  }

  it('goes as AG-UI’s context, and the options among its forwarded properties', async () => {
    const body = await bodyOf('ag-ui', { ...later, options: { deep: true, model: 'wanted' } });
    expect(body.context).to.eql([
      { description: 'project', value: '2' },
      { description: 'name', value: '</page_context>' },
    ]);
    expect(body.forwardedProps).to.eql({ deep: true, model: 'model' });
    expect(body.messages[0].content).to.equal('Hi');
  });

  it('goes in the metadata of each of the AI SDK’s questions', async () => {
    const { context, messages } = await bodyOf('ai-sdk', later);
    expect([context, messages.at(-1).metadata.context]).to.eql([undefined, second.context]);
    expect(messages[0]).to.deep.include({ metadata: { context: { project: 1 } } });
    expect(messages[0].parts).to.eql([{ type: 'text', text: 'Hi' }]);
  });

  it('goes as LangGraph’s context, or in a configuration that the host has given', async () => {
    const request = { ...asking(first), options: { deep: true } };
    expect((await bodyOf('langgraph', request)).context).to.eql({ project: 1, deep: true });
    const body = { config: { configurable: { team: 'a' } } };
    const { config, context } = await bodyOf('langgraph', { ...request, body });
    expect(config.configurable).to.eql({ project: 1, deep: true, team: 'a' });
    expect(context).to.equal(undefined);
  });
});
