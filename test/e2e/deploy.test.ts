import { readdir } from 'node:fs/promises';
import { expect } from 'chai';
import { until } from '../support/builders.js';
import { scenes, setUp } from './support/scenes.js';
import { Shell, shellPage } from './support/shell.js';
import { chatPage } from './support/site.js';
import { useStage } from './support/stage.js';

const BOOK = `boundary.tools = [{ name: 'book', needsApproval: true, execute: () => 'Booked' }];`;
const WRITE = async (boundary) => {
  const contents = [{ type: 'text', text: 'By hand' }];
  await boundary.appendUserMessage({ role: 'user', contents });
  await boundary.completeTurn();
};

describe('an open chat whose chunks a deploy has removed', () => {
  const stage = useStage();
  const { exchange } = scenes(stage);

  async function deploy(chat) {
    await chat.page.waitForNetworkIdle({ idleTime: 100 });
    for (const file of await readdir(new URL('../../dist/chunks', import.meta.url))) {
      stage.site.routes[`/dist/chunks/${file}`] = (_, response) => response.writeHead(404).end();
    }
    return chat;
  }

  for (const worker of ['', 'worker="off"']) {
    it(`asks for approval and runs a tool ${worker}`, async () => {
      const chat = await deploy(await stage.open(chatPage(worker, setUp(BOOK))));
      await chat.ask('Book it');
      (await stage.model.next()).call('c1', 'book').end('tool_calls');
      await chat.press('Approve');
      expect((await stage.model.next()).lines.at(-1)).to.equal('tool: Booked');
    });
  }

  it('is answered by a client, through beforeSend', async () => {
    const code = `boundary.beforeSend = () => {};
      boundary.client = { async *stream() { yield { contents: [{ type: 'text', text: 'Local' }] }; } };`;
    const chat = await deploy(await stage.open(chatPage('', setUp(code))));
    await chat.ask('Hi');
    await chat.shows('Local');
  });

  it('appends, sends, stops, edits and steps between versions', async () => {
    const chat = await deploy(await stage.open(chatPage()));
    await chat.run((boundary) =>
      boundary.appendMessages([
        { role: 'assistant', contents: [{ type: 'text', text: 'Welcome' }] },
      ]),
    );
    await exchange(chat, 'Hi', 'Plain');
    await chat.press('Edit');
    await chat.page.keyboard.type(' again\n');
    expect((await stage.model.next()).lines).to.eql(['assistant: Welcome', 'user: Hi again']);
    await chat.press('Stop');
    await chat.press('Previous version');
    await chat.shows('Plain');
  });

  it('takes a turn that the host writes', async () => {
    const chat = await deploy(await stage.open(chatPage().replace(/endpoint="[^"]+"/, '')));
    await chat.run(WRITE);
    await chat.shows('By hand');
  });

  it('says what is wrong when a call does need a missing part, and signs out all the same', async () => {
    const chat = await deploy(await stage.open(chatPage('user-id="ann"')));
    const exporting = ({ repository }) =>
      repository.exportThreads('ann', { format: 'archive' }).catch(({ code }) => code);
    expect(await chat.run(exporting)).to.equal('not-loaded');
    await exchange(chat);
    await chat.run(({ repository }) => repository.forgetUser('ann'));
    await until(async () => (await chat.count('Still there?')) === 0);
  });

  it('renames, searches, exports and imports', async () => {
    const chat = await Shell.open(stage, shellPage());
    await until(() => chat.run(() => Boolean(find('[part=transfer]'))));
    await chat.run(() => find('[part=transfer]').focus());
    await deploy(chat);
    await chat.seed([['Ferries', 'They leave hourly.']]);
    const outcome = await chat.run(async ({ repository }) => {
      await repository.renameThread('anonymous', 't0', 'Boats');
      const hits = await repository.search('anonymous', 'hourly');
      await repository.exportThreads('anonymous', { format: 'markdown' });
      const file = await repository.exportThreads('anonymous', { format: 'archive' });
      return [hits.length, (await repository.importThreads('bob', file)).addedThreads];
    });
    expect(outcome).to.eql([1, 1]);
    await chat.lists(['Boats']);
  });
});
