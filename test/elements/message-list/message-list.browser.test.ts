import { expect, nextFrame } from '@open-wc/testing';
import { richContent } from '../../../src/elements/message-list/lazy-parts.js';
import { question, text, until } from '../../support/builders.js';
import { call, file, result, stage, stagedConversation, view } from '../staged-conversation.js';

describe('<message-list>', () => {
  it('shows answers as Markdown, never first as raw text, and questions as written', async () => {
    const { list, one, set } = await stage();
    const seen = [];
    const watcher = new MutationObserver(() => seen.push(one('.answer')?.textContent ?? ''));
    watcher.observe(list.shadowRoot, { subtree: true, childList: true });
    await set({ turns: [view('a', '**why** <b>not</b>', 'Because **so**.')] });
    expect(one('.question').innerText).to.equal('**why** <b>not</b>');
    expect(one('.answer strong').textContent).to.equal('so');
    expect(seen.join()).to.include('Because').and.not.include('**');
  });

  it('shows the empty slot only once it is known that there is nothing else', async () => {
    const { one, set } = await stage({ status: 'restoring' });
    expect(one('slot[name=empty]').hidden).to.be.true;
    await set({ status: 'idle' });
    expect(one('slot[name=empty]').hidden).to.be.false;
    await set({ turns: [view('a', 'Hi', 'Hello')] });
    expect(one('slot[name=empty]').hidden).to.be.true;
  });

  it('draws a burst of tokens once, and reads no other message to do so', async () => {
    const old = view('a', 'Hi', 'Hello');
    const growing = (reply) => ({ turns: [old, view('b', 'More', reply, { open: true })] });
    const { list, conversation, all, painted } = await stage(growing('0'));
    // A part that arrives late has everything drawn again.
    await richContent();
    await painted();
    let [updates, reads] = [0, 0];
    list.addController({ hostUpdate: () => updates++ });
    Object.defineProperty(old.turn.output[0].contents[0], 'text', { get: () => `${++reads}` });
    for (let count = 1; count <= 50; count++) {
      conversation.set(growing('0'.repeat(count)));
      await Promise.resolve();
    }
    await painted();
    expect(all('.answer')[1].innerText).to.equal('0'.repeat(50));
    expect({ updates, reads }).to.deep.equal({ updates: 1, reads: 0 });
  });

  it('catches up where there are no frames', async () => {
    const { conversation, one } = await stage();
    const request = window.requestAnimationFrame;
    window.requestAnimationFrame = () => 0;
    try {
      conversation.set({ turns: [view('a', 'Hi', 'Hello')] });
      await until(() => one('.answer'));
    } finally {
      window.requestAnimationFrame = request;
    }
    expect(one('.answer').innerText).to.equal('Hello');
  });

  for (const [outcome, said, command] of [
    [{ finishReason: 'stopped' }, 'was stopped', ['retry']],
    [{ finishReason: 'interrupted' }, 'was interrupted', ['retry']],
    [
      { finishReason: 'error', error: { code: 'refused', detail: '<i>' } },
      'request. <i>',
      ['retry'],
    ],
    [{ finishReason: 'length' }, 'length limit', ['regenerate', 'b']],
    [{ finishReason: 'content-filter' }, 'content filter', ['regenerate', 'b']],
  ]) {
    it(`explains a turn that ended as ${outcome.finishReason}, with Retry where it helps`, async () => {
      const turns = ['a', 'b'].map((id) => view(id, 'Hi', 'Part', outcome));
      const { all, conversation } = await stage({ turns });
      for (const notice of all('.notice')) expect(notice.innerText).to.include(said);
      const hasFailed = ['error', 'interrupted'].includes(outcome.finishReason);
      expect(all('.notice button').length).to.equal(hasFailed ? 2 : 1);
      all('.notice button').at(-1).click();
      expect(conversation.calls).to.deep.equal([command]);
    });
  }

  it('says when it is waiting, locked or in trouble', async () => {
    const { one, set } = await stage({ turns: [view('a', 'Hi', [], { open: true })] });
    expect(one('.typing')).to.exist;
    await set({ waitingUntil: Date.now() + 5000 });
    await until(() => one('.notices').innerText.includes('Trying again at'));
    await set({ waitingUntil: undefined, status: 'locked' });
    expect(one('.notices').innerText).to.include('encrypted').and.not.include('Trying');
    await set({ status: 'error', problem: { code: 'storage-full' } });
    expect(one('.notices').innerText).to.include('Storage is full');
  });

  it('withdraws a queued message, and gives focus to the composer', async () => {
    const { button, conversation, input, one, set } = await stage({
      queued: [question('Soon', 'm')],
    });
    expect(one('.queued').innerText).to.include('Soon');
    button('Withdraw').focus();
    button('Withdraw').click();
    await set({ queued: [] });
    expect(conversation.calls).to.deep.equal([['withdraw', 'm']]);
    expect(document.activeElement === input).to.be.true;
  });

  it('treats a tool loop as one answer', async () => {
    const results = [{ role: 'tool', contents: [result('1', 4)] }];
    const { all, button, conversation, list, one } = await stage({
      turns: [
        view('a', 'Hi', [call('1')], { usage: { totalTokens: 1000 } }),
        view('b', results, 'Four', { usage: { inputTokens: 200, outputTokens: 34 } }),
      ],
    });
    expect(all('.actions:not(.of-question)')).to.have.length(1);
    expect(all('[part=usage]').length).to.equal(0);
    list.showUsage = true;
    await list.updateComplete;
    expect(one('[part=usage]').textContent).to.equal('1,234 tokens');
    button('Regenerate').click();
    button('Good answer').click();
    expect(conversation.calls).to.deep.equal([
      ['regenerate', 'a'],
      ['rate', 'b', 'up'],
    ]);
  });

  it('steps between versions and keeps focus on the button', async () => {
    const versions = ['a', 'b'];
    const { button, conversation, list, one, set } = await stage({
      turns: [view('b', 'Hi', 'Two', { versions })],
    });
    button('Next version').click();
    button('Previous version').focus();
    button('Previous version').click();
    expect(conversation.calls).to.deep.equal([['showVersion', 'a']]);
    await set({ turns: [view('a', 'Hi', 'One', { versions })] });
    expect(one('[part=version]').textContent).to.equal('1/2');
    expect(list.shadowRoot.activeElement.ariaLabel).to.equal('Previous version');
  });

  it('has no branch controls on a thread that cannot branch', async () => {
    const { all } = await stage({ canBranch: false, turns: [view('a', 'Hi', 'Hello')] });
    expect(all('.turn button').map((button) => button.ariaLabel)).to.deep.equal(['Copy']);
  });

  it('edits a question with its files, and keeps the edit if it is refused', async () => {
    const attached = file('a.txt', 'text/plain');
    const turns = [view('a', [{ role: 'user', contents: [text('Hi'), attached] }], 'Hello')];
    const { button, conversation, list, one } = await stage({ turns });
    const { edit } = conversation;
    conversation.edit = async () => false;
    button('Edit').click();
    await until(() => list.shadowRoot.activeElement?.localName === 'textarea');
    document.execCommand('insertText', false, ' there');
    one('.editor .primary').click();
    await until(() => one('.editor [role=alert]'));
    conversation.edit = edit;
    one('.editor .primary').click();
    await until(() => !one('.editor'));
    expect(conversation.calls).to.deep.equal([['edit', 'a', [text('Hi there'), attached]]]);
    expect(list.shadowRoot.activeElement.ariaLabel).to.equal('Edit');
  });

  it('announces that a reply began and then its text, once, and never history', async () => {
    const old = view('a', 'Hi', 'Hello');
    const { one, set, provider, painted } = await stage({ turns: [old] });
    expect(one('.announcer').textContent).to.equal('');
    const said = [];
    new MutationObserver((records) =>
      said.push(...records.flatMap(({ addedNodes }) => [...addedNodes].map((n) => n.textContent))),
    ).observe(one('.announcer'), { childList: true });
    await set({ turns: [old, view('b', 'More', 'It', { open: true })] });
    await set({ turns: [old, view('b', 'More', 'It is', { open: true })] });
    await set({ turns: [old, view('b', 'More', 'It is **so**')] });
    await set({ turns: [view('z', 'Older', 'Old'), old, view('b', 'More', 'It is **so**')] });
    provider.setValue(
      stagedConversation({ turns: ['x', 'y', 'z'].map((id) => view(id, 'Q', 'A')) }),
    );
    await painted();
    await nextFrame();
    expect(said.map((line) => line.trim())).to.deep.equal([
      'The assistant is replying.',
      'It is so',
    ]);
  });

  it('announces all of a long reply that arrives at once', async () => {
    const { conversation, one } = await stage({ turns: [view('a', 'Hi', 'It', { open: true })] });
    conversation.set({ turns: [view('a', 'Hi', `${'word '.repeat(99)}stop\n\n`.repeat(60))] });
    const said = await until(() => one('.announcer').textContent.match(/stop/g));
    expect(said).to.have.length(60);
  });

  it('reads an answer aloud, if asked to offer that', async () => {
    const { button, list } = await stage({ turns: [view('a', 'Hi', 'It is **so**')] });
    expect(button('Read aloud')).to.not.exist;
    const spoken = [];
    speechSynthesis.speak = (utterance) => spoken.push(utterance.text);
    list.readAloud = true;
    (await until(() => button('Read aloud'))).click();
    delete speechSynthesis.speak;
    expect(spoken).to.deep.equal(['It is so']);
  });
});
