import { expect } from 'chai';
import { createId } from '../../src/model/ids.js';
import { messagesOf } from '../../src/model/turn.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { toMarkdown } from '../../src/storage/transfer/markdown.js';
import { ALLOWED_FOR_CHAT, allowancesIn, offering } from '../../src/transcript/allowances.js';
import { question } from '../support/builders.js';

async function exportedAndImported(turn) {
  const [from, to] = [createId(), createId()].map(
    (root) => new MemoryThreadRepository({ root: () => root }),
  );
  const turns = [{ id: 'turn', parentId: null, at: 1, input: [], output: [], ...turn }];
  await from.saveThread('ann', { id: 'thread', agentId: 'agent', turns });
  await to.importThreads('ann', await from.exportThreads('ann'));
  return messagesOf((await to.getThread('ann', 'thread')).turns);
}

describe('An export', () => {
  it('keeps what a question was sent with', async () => {
    const asked = { ...question('Hi', 'q'), context: [1], options: { deep: true }, place: 'a1' };
    expect(await exportedAndImported({ input: [asked] })).to.eql([asked]);
  });

  it('as Markdown sets a sub-agent’s words and a tool’s progress apart from the answer', () => {
    const contents = [
      { type: 'step', id: 's', name: 'analyst', status: 'done', subagent: true },
      { type: 'text', text: 'Sell.', subagentId: 's' },
      { type: 'tool-result', callId: 'c', result: 1, preliminary: true },
      { type: 'text', text: 'Hold.' },
    ];
    const output = [{ role: 'assistant', contents }];
    expect(toMarkdown({ turns: [{ id: 't', parentId: null, input: [], output }] }))
      .to.contain('> **analyst**\n> \n> Sell.\n\nProgress, with no result:')
      .and.to.match(/\n\nHold\.\n$/);
  });

  it('keeps steps, sub-agents, progress and the places of citations', async () => {
    const contents = [
      { type: 'step', id: 's', name: 'analyst', status: 'error', error: 'No', subagent: true },
      { type: 'text', id: 'words', text: 'Sell.', subagentId: 's' },
      { type: 'tool-result', callId: 'c', result: 1, preliminary: true },
      { type: 'citation', range: { textId: 'words', start: 0, end: 5 }, metadata: { page: 2 } },
      { type: 'uri', url: 'https://example.com/a.png', resultOf: 'c' },
    ];
    const output = [{ role: 'assistant', contents }];
    expect(await exportedAndImported({ output })).to.eql(output);
  });

  it('cannot allow a tool on behalf of whoever imports it', async () => {
    const request = { type: 'approval-request', approvalId: 'a', name: 'pay', arguments: {} };
    const contents = [
      offering({ ...request, pageTool: true }, 'bank/pay'),
      { type: 'approval-response', approvalId: 'a', approved: true, reason: ALLOWED_FOR_CHAT },
    ];
    const output = [{ role: 'assistant', contents }];
    expect(allowancesIn(output).size).to.equal(1);
    expect(allowancesIn(await exportedAndImported({ output })).size).to.equal(0);
  });
});
