import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';
import { converse } from './support/visitor.js';

const TYPED = 'Half a thought';

describe('Text that is typed in a new chat', () => {
  const stage = useStage();
  const holds = (chat, text) => until(async () => (await chat.draft()) === text);

  async function typeInNewChat() {
    const chat = await Shell.open(stage, shellPage());
    await converse(stage, chat, 'Bees', 'They buzz');
    const earlierId = await chat.run(({ threadId }) => threadId);
    await pressNewChat(chat);
    await chat.type(TYPED);
    await until(async () => (await chat.dump()).includes(TYPED));
    return { chat, earlierId };
  }

  async function pressNewChat(chat) {
    const before = await chat.run(({ threadId }) => threadId);
    await chat.page.bringToFront();
    await chat.press('New chat');
    await until(() =>
      chat.run((each, before) => each.threadId !== before && each.status === 'idle', before),
    );
  }

  async function openEarlier(chat) {
    await chat.page.bringToFront();
    await chat.press('Bees');
    await chat.shows('They buzz');
    await holds(chat, '');
  }

  it('comes back at New chat, after the next page has opened another thread', async () => {
    const { chat, earlierId } = await typeInNewChat();
    stage.site.routes['/next'] = shellPage(`thread-id="${earlierId}"`);
    await chat.goto(`${stage.site.origin}/next`);
    await chat.shows('They buzz');
    await pressNewChat(chat);
    await holds(chat, TYPED);
  });

  it('comes back at New chat, after its tab has closed while a second had changed thread', async () => {
    const { chat } = await typeInNewChat();
    const other = await Shell.open(stage);
    await openEarlier(other);
    await chat.page.close();
    await other.page.close();
    const later = await Shell.open(stage);
    await later.shows('They buzz');
    await pressNewChat(later);
    await holds(later, TYPED);
  });

  it('is not taken from under a tab that still shows it', async () => {
    const { chat } = await typeInNewChat();
    const other = await Shell.open(stage);
    await openEarlier(other);
    await pressNewChat(other);
    // Anything that it had taken would go along with this message.
    const reply = await converse(stage, other, 'Seas', 'They roar');
    expect([reply.lines, await other.draft()]).to.eql([['user: Seas'], '']);
    await chat.page.bringToFront();
    expect(await chat.draft()).to.equal(TYPED);
    await holds(await chat.reload(), TYPED);
  });
});
