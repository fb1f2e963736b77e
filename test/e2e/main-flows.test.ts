import { expect } from 'chai';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';
import { beginReply, converse } from './support/visitor.js';

const BUBBLE = `<script type="module" src="/dist/threadkeep-launcher.js"></script>
<agent-chat layout="bubble" endpoint="/v1/chat/completions"></agent-chat>`;

describe('The main flow', () => {
  const stage = useStage();

  it('of the launcher loads the chat on a press, and shows a reply that ends on the next page', async () => {
    Object.assign(stage.site.routes, { '/': BUBBLE, '/next': BUBBLE });
    const chat = new Shell((await stage.tab()).page);
    await chat.page.goto(stage.site.origin);
    await chat.sees('[part=launcher]');
    expect(stage.site.requested).not.to.include('/dist/threadkeep.js');
    await chat.click('[part=launcher]');
    await chat.sees('textarea');
    const reply = await beginReply(stage, chat, 'My parcel', 'It is ');
    await chat.keys('Escape');
    await chat.page.goto(`${stage.site.origin}/next`);
    reply.text('on its way').end();
    await chat.sees('[part=unread]');
    await chat.click('[part=launcher]');
    await chat.sees('textarea');
    await chat.shows('It is on its way');
    expect(stage.model.requests).to.have.length(1);
  });

  it('of the thread list begins, switches, renames and deletes chats, through a reload', async () => {
    const chat = await Shell.open(stage, shellPage());
    await converse(stage, chat, 'Bees', 'They buzz');
    await chat.press('New chat');
    await converse(stage, chat, 'Seas', 'They roar');
    await chat.lists(['Seas', 'Bees']);
    await chat.run(() => findAll('.row .open').at(-1).click());
    await chat.shows('They buzz');
    await chat.click('.row [aria-haspopup]');
    await chat.press('Rename');
    await chat.sees('.row input');
    await chat.page.keyboard.type('Oceans\n');
    await chat.lists(['Oceans', 'Bees']);
    await chat.reload();
    await chat.shows('They buzz');
    await chat.lists(['Oceans', 'Bees']);
    await chat.click('.row [aria-haspopup]');
    await chat.press('Delete');
    await chat.press('Delete');
    await chat.lists(['Bees']);
  });
});
