import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';

const WHY = 'You asked for this on another page.';

/** `edit` tells the site where it ran. `slow` lasts until the test calls `finish`. */
const pageWith = (go, attributes = '') =>
  shellPage(`${attributes} style="height: 600px"`) +
  `<a id="one" href="/one">One</a> <a id="two" href="/two">Two</a>
<script type="module">
  window.go = ${go};
  for (const link of document.links) link.onclick = () => (go(link.href), false);
  document.querySelector('agent-chat').tools = [
    { name: 'edit', parameters: { type: 'object', properties: { p: { title: 'Project' } } }, execute: async () => (await fetch('/edited' + location.pathname)).status },
    { name: 'open', execute: ({ path }) => void go(path) },
    { name: 'slow', execute: () => new Promise((resolve) => (window.finish = resolve)) },
  ];
</script>`;

const WAYS = {
  'page loads': '(url) => (location.href = url)',
  pushState: `(url) => history.pushState(null, '', url)`,
};

for (const [way, go] of Object.entries(WAYS)) {
  describe(`Where a call runs, on a site that moves by ${way}`, () => {
    const stage = useStage();
    const edits = () => stage.site.requested.flatMap((path) => path.split('/edited').slice(1));
    const calls = (reply, name, input?) => reply.call(name, name, input).end('tool_calls');

    async function askAt(path, attributes?) {
      const page = pageWith(go, attributes);
      stage.site.routes['*'] = (_, response) =>
        response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html>${page}`);
      const chat = await Shell.open(stage, undefined, { path });
      await chat.ask('Go');
      return { chat, reply: await stage.model.next() };
    }

    async function arrives(chat, path) {
      const isThere = () => chat.run((_, path) => location.pathname === path, path);
      await until(() => isThere().catch(() => false));
      await chat.restored();
    }

    async function follow(chat, name) {
      await chat.click(`#${name}`);
      await arrives(chat, `/${name}`);
    }

    async function asksFirst(chat) {
      await chat.shows(WHY);
      await chat.becomes('awaiting-input');
      expect(edits()).to.eql([]);
    }

    async function runsAt(path, chat) {
      const reply = await stage.model.next();
      reply.text('Done').end();
      await chat.shows('Done');
      expect(edits()).to.eql([path]);
      expect(reply.lines.at(-1)).to.equal('tool: 200');
      expect(await chat.text()).not.to.include(WHY);
    }

    async function askedElsewhere() {
      const { chat, reply } = await askAt('/one');
      await follow(chat, 'two');
      calls(reply, 'edit', { p: 1 });
      await asksFirst(chat);
      await chat.shows('Project');
      if (await chat.run(() => 'navigation' in window)) await chat.shows('(/one)');
      return chat;
    }

    it('asks on another path, says why, and runs once approved', async () => {
      const chat = await askedElsewhere();
      await asksFirst(await chat.reload());
      await chat.audit();
      await chat.press('Approve');
      await runsAt('/two', chat);
    });

    async function withoutItsTool() {
      const { chat, reply } = await askAt('/one');
      await follow(chat, 'two');
      await chat.run((chat) => void (chat.tools = []));
      calls(reply, 'edit');
      await chat.shows(WHY);
      await chat.shows('Waiting for a page that can run it');
      return chat;
    }

    it('says where a call was asked for on a page that lacks its tool, and runs it there', async () => {
      const chat = await withoutItsTool();
      if (await chat.run(() => 'navigation' in window)) await chat.shows('(/one)');
      await chat.audit();
      await Shell.open(stage, undefined, { path: '/one' });
      await runsAt('/one', chat);
    });

    it('cancels a call from a page that lacks its tool', async () => {
      const chat = await withoutItsTool();
      await chat.press('Cancel');
      await chat.shows('Cancelled');
      await chat.becomes('idle');
      expect([edits(), stage.model.requests.length]).to.eql([[], 1]);
    });

    it('does not offer to cancel a call that another device made', async () => {
      const chat = await withoutItsTool();
      await chat.run(async (chat) => {
        const thread = await chat.repository.getThread('anonymous', chat.threadId);
        await chat.repository.saveThread('anonymous', { ...thread, id: 'copy' });
        await chat.openThread('copy');
      });
      await chat.becomes('idle');
      await until(async () => !(await chat.text()).includes(WHY));
      await chat.shows('Waiting');
      expect(await chat.text()).not.to.include('Cancel');
    });

    it('runs when the visitor presses Back', async () => {
      const chat = await askedElsewhere();
      await chat.page.goBack();
      await runsAt('/one', chat);
    });

    it('runs when the visitor follows a link back', async () => {
      const chat = await askedElsewhere();
      await follow(chat, 'one');
      await runsAt('/one', chat);
    });

    it('runs in a second tab that is in the right place', async () => {
      const chat = await askedElsewhere();
      await Shell.open(stage, undefined, { path: '/one' });
      await runsAt('/one', chat);
    });

    it('runs in a tab that was in the right place all along', async () => {
      const { chat, reply } = await askAt('/one');
      await Shell.open(stage, undefined, { path: '/one' });
      await follow(chat, 'two');
      calls(reply, 'edit');
      await runsAt('/one', chat);
    });

    it('does not ask at an address that has gained the thread’s id', async () => {
      const { chat, reply } = await askAt('/chat');
      const path = `/chat/${await chat.run(({ threadId }) => threadId)}`;
      await chat.run((_, path) => void window.go(path), path);
      await arrives(chat, path);
      calls(reply, 'edit');
      await runsAt(path, chat);
    });

    it('asks at an address that only has the thread’s id within a longer one', async () => {
      const { chat, reply } = await askAt('/projects/12', 'thread-id="1"');
      await chat.run(() => void window.go('/projects/13'));
      await arrives(chat, '/projects/13');
      calls(reply, 'edit');
      await asksFirst(chat);
    });

    async function ledToThree() {
      const { chat, reply } = await askAt('/one');
      calls(reply, 'open', { path: '/three' });
      await arrives(chat, '/three');
      return { chat, reply: await stage.model.next() };
    }

    it('does not ask where a tool of the answer has led', async () => {
      const { chat, reply } = await ledToThree();
      calls(reply, 'edit');
      await runsAt('/three', chat);
    });

    it('asks where the visitor has gone on to from there', async () => {
      const { chat, reply } = await ledToThree();
      await chat.run(() => void (window.go = (url) => history.pushState(null, '', url)));
      await follow(chat, 'two');
      calls(reply, 'edit');
      await asksFirst(chat);
    });

    async function leavesDuringTool(chat, reply, leave) {
      calls(reply, 'slow');
      await until(() => chat.run(() => 'finish' in window));
      await leave();
      await chat.run(() => window.finish?.());
      calls(await stage.model.next(), 'edit');
      await asksFirst(chat);
    }

    it('asks where the visitor’s own click has led during a slow tool', async () => {
      const { chat, reply } = await askAt('/one');
      await leavesDuringTool(chat, reply, () => follow(chat, 'two'));
    });

    it('asks where Back has led during a slow tool', async () => {
      const { chat, reply: first } = await askAt('/one');
      first.text('Hello').end();
      await chat.shows('Hello');
      await follow(chat, 'two');
      await chat.ask('Again');
      await leavesDuringTool(chat, await stage.model.next(), async () => {
        await chat.page.goBack();
        await arrives(chat, '/one');
      });
    });
  });
}
