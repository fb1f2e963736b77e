import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';

const PAGE = `${shellPage('thread-id="t" style="height: 600px"')}
<script type="module">
  document.querySelector('agent-chat').tools = [
    { name: 'pay', needsApproval: true, execute: ({ slow }) => slow ? new Promise(() => (window.began = true)) : 'Paid' },
  ];
</script>`;

describe('what the visitor finds on coming back', () => {
  const stage = useStage();
  const calls = async (input) =>
    (await stage.model.next()).call('c', 'pay', input).end('tool_calls');
  const says = async (chat, text) => {
    (await stage.model.next()).text(text).end();
    await chat.shows(text);
    await chat.becomes('idle');
  };

  it('is what happened to each approval, also in another version', async () => {
    const chat = await Shell.open(stage, PAGE);
    await chat.ask('Pay');
    await calls({ to: 'Ann', sum: 5 });
    await chat.press('Approve');
    await says(chat, 'It is paid');
    await chat.press('Regenerate');
    await calls({ sum: 5, to: 'Ann' });
    await chat.shows('already approved, and has run');
    await (await chat.reload()).shows('already approved, and has run');
    await chat.audit();

    await chat.ask('Never mind');
    await says(chat, 'Fine');
    await (await chat.reload()).shows('Not answered: pay');
    expect(await chat.text()).not.to.match(/Rejected|already approved/);

    await chat.ask('Pay slowly');
    await calls({ slow: true });
    await chat.press('Approve');
    await until(() => chat.run(() => 'began' in window));
    await chat.reload();
    await calls({ slow: true });
    await chat.shows('Pay Interrupted: it may have run');
    await chat.shows('already approved, and may have run');
    expect(await chat.text()).not.to.match(/failed/i);
  });

  it('is the place where they were reading, however far back', async () => {
    const chat = await Shell.open(stage, PAGE);
    await chat.run(({ repository }) => {
      const say = (role, text) => [{ role, contents: [{ type: 'text', text }] }];
      const turns = Array.from({ length: 200 }, (_, n) => ({
        ...{ id: `n${n}`, parentId: n ? `n${n - 1}` : null, at: n + 1, finishReason: 'stop' },
        input: say('user', `Question ${n}`),
        output: say('assistant', `Answer ${n}.\n\n`.repeat(n === 20 ? 600 : 5)),
      }));
      return repository.saveThread('anonymous', { id: 't', agentId: 'default', turns });
    });
    await chat.shows('Answer 199.');
    const above = (id) =>
      chat.run((_, id) => find('[role=log]').scrollTop - find(`[data-turn=${id}]`)?.offsetTop, id);
    async function keeps(id, offset) {
      const place = (_, id, offset) => {
        const turn = find(`[data-turn=${id}]`);
        if (turn?.offsetHeight > offset) find('[role=log]').scrollTop = turn.offsetTop + offset;
      };
      const isThere = async () => Math.abs(((await above(id)) ?? Infinity) - offset) <= 1;
      await until(async () => (await chat.run(place, id, offset), isThere()));
      await chat.sees('.jump');
      await chat.reload();
      await until(isThere);
    }
    await keeps('n193', 40);
    await chat.run((chat) => chat.conversation.reveal('n20'));
    await chat.sees('[data-turn=n20].revealed');
    await keeps('n20', 15_000);
    expect(await chat.isVisible('.revealed')).to.equal(false);

    await chat.click('.jump');
    await chat.shows('Answer 199.');
    await until(async () => !(await chat.isVisible('.jump')));
    await (await chat.reload()).shows('Answer 199.');
    const below = () => {
      const { scrollHeight, scrollTop, clientHeight } = find('[role=log]');
      return scrollHeight - scrollTop - clientHeight;
    };
    await until(async () => (await chat.run(below)) < 2);
  });
});
