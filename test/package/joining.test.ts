import { expect } from 'chai';
import { useStage } from '../e2e/support/stage.js';
import { until } from '../support/builders.js';
import { bundlePage } from './bundle-page.js';

describe('useTool and useChatContext', () => {
  const stage = useStage();
  let script, page;
  before(async () => void (script = await bundlePage('test/package/joining-page.ts')));

  const run = (code) => page.evaluate(code);
  const isIdle = () => until(() => run(`probe.chat?.state.status === 'idle'`));

  async function open(framework) {
    stage.site.routes['/page.js'] = script;
    stage.site.routes['/'] = '<body><script type="module" src="/page.js"></script>';
    ({ page } = await stage.tab());
    await page.goto(stage.site.origin);
    await run(`void (window.app = apps.${framework}())`);
  }

  async function ask() {
    await isIdle();
    await run(`probe.chat.send('Hi')`);
    return stage.model.next();
  }

  /** The tools and the project that the next message goes with. */
  async function offered() {
    const reply = await ask();
    reply.text('Hello').end();
    await until(() => run(`probe.chat.state.turns.at(-1)?.turn.output.length > 0`));
    const { tools = [], messages } = reply.body;
    const project = JSON.stringify(messages.at(-1)).match(/project\W+(\w+)/)?.[1];
    return [project, ...tools.map(({ function: tool }) => `${tool.name}: ${tool.description}`)];
  }

  for (const framework of ['React', 'Vue']) {
    describe(`in ${framework}`, () => {
      beforeEach(() => open(framework));
      afterEach(async () => expect(await run('probe.complaints')).to.eql([]));

      it('join a chat that comes later or is replaced, and leave with the component', async () => {
        await run(`app.showProject('one')`);
        await run(`app.showChat('ann')`);
        expect(await offered()).to.eql(['one', 'add: Adds to one']);
        await run(`void (window.first = document.querySelector('agent-chat'))`);
        await run(`app.showChat('bob')`);
        expect(await offered()).to.eql(['one', 'add: Adds to one']);
        expect(await run('first.session.settings.tools')).to.equal(undefined);
        await run('app.showProject()');
        expect(await offered()).to.eql([undefined]);
        await run(`app.showProject('two', 'put')`);
        expect(await offered()).to.eql(['two', 'put: Adds to two']);
      });

      it('use the latest tool and value without adding them again', async () => {
        await run(`app.showChat('ann')`);
        await run(`app.showProject('one')`);
        const additions = `document.querySelector('agent-chat').session.additions`;
        const reply = await ask();
        await run(`void (window.added = ${additions})`);
        await run(`app.showProject('two')`);
        reply.call('call-1', 'add').end();
        const next = await stage.model.next();
        expect(next.body.messages.at(-1).content).to.include('1 for two');
        next.text('Done').end();
        expect(await offered()).to.eql(['two', 'add: Adds to two']);
        expect(await run(`added === ${additions}`)).to.equal(true);
      });

      it('join what useConversation gives', async () => {
        await run(`app.showOwn('one')`);
        expect(await offered()).to.eql(['one', 'add: Adds to one']);
        await run(`app.showOwn('two')`);
        expect(await offered()).to.eql(['two', 'add: Adds to two']);
      });
    });
  }

  it('refuse a ref to another element', async () => {
    await open('React');
    await run('app.showWrong()');
    expect(await until(() => run('probe.complaints[0]'))).to.include('not <body>');
  });
});
