import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';
import { texts } from './support/visitor.js';

const pageWith = (code, attributes = '') => `${shellPage(attributes)}<script type="module">
  const chat = document.querySelector('agent-chat');
  ${code}</script>`;

const ORDER = {
  type: 'object',
  properties: {
    name: { type: 'string', minLength: 2, description: 'As on <b>your</b> card' },
    count: { type: 'integer', minimum: 1, default: 1 },
    day: { type: 'string', format: 'date', formatMinimum: '2031-01-01' },
    size: {
      oneOf: [
        { const: 's', title: 'Small' },
        { const: 'm', title: 'Medium' },
      ],
    },
    extras: { type: 'array', items: { enum: ['Hood', 'Belt'] } },
    isGift: { type: 'boolean' },
  },
  required: ['name', 'day', 'size'],
};
const asking = (responseSchema) =>
  `chat.tools = [{ name: 'order', title: 'Your order', responseSchema: ${JSON.stringify(responseSchema)} }];`;

describe('What an agent asks and shows', () => {
  const stage = useStage();
  const open = (body?) => Shell.open(stage, body);
  const lastLine = async () => (await stage.model.next()).lines.at(-1);
  const entered = (chat) =>
    chat.run(() => find('form') && [...new FormData(find('form')).values()].join('|'));

  async function called(body, name, input = {}) {
    const chat = await open(body);
    await chat.ask('Go');
    (await stage.model.next()).call('c1', name, input).end('tool_calls');
    await chat.becomes('awaiting-input');
    return chat;
  }

  async function fill(chat, selector, text) {
    // A form is drawn disabled while its question arrives, and the status runs ahead of the drawing.
    await chat.sees(`${selector}:enabled`);
    await chat.run((_, selector) => find(selector).focus(), selector);
    await chat.page.keyboard.type(text);
  }

  describe('a form from a schema', () => {
    it('scrolls to what does not fit in a tall form, and back to the reply once it is answered', async () => {
      const others = Array.from({ length: 15 }, (_, n) => [`note${n}`, { type: 'string' }]);
      const properties = { name: { type: 'string' }, ...Object.fromEntries(others) };
      const schema = { type: 'object', properties, required: ['name'] };
      const chat = await called(pageWith(asking(schema)), 'order');
      const isInView = (selector) =>
        chat.run((_, selector) => {
          const { top, bottom } = findAll(selector).at(-1)?.getBoundingClientRect() ?? {};
          return top > 0 && bottom < innerHeight;
        }, selector);
      await chat.press('Submit');
      await until(() => isInView('[aria-invalid]:focus'));
      await chat.page.keyboard.type('Ada');
      await chat.keys('Enter');
      (await stage.model.next()).text(`${'Line\n\n'.repeat(60)}End`);
      await chat.shows('End');
      await until(() => isInView('.markdown p'));
    });

    it('names what does not fit, keeps a half-filled form everywhere, and answers once', async () => {
      const chat = await called(pageWith(asking(ORDER)), 'order');
      await fill(chat, 'form [type=text]', 'A');
      await fill(chat, '.month select', 'May');
      await fill(chat, '.day input', '5');
      await fill(chat, '.year input', '2030');
      await chat.press('Submit');
      await chat.sees('.problem');
      expect(await texts(chat, '.problem')).to.eql([
        'Too short. Fewest characters: 2.',
        'Choose January 1, 2031 or later.',
        'This is needed.',
      ]);
      await chat.shows('As on <b>your</b> card');
      await until(() => chat.run(() => find('form [type=text]').matches(':focus')));
      await chat.audit();
      await chat.page.keyboard.type('da');
      await chat.click('[type=radio][value="1"]');
      await chat.click('.options [type=checkbox]');
      await until(async () => (await texts(chat, '.problem')).length === 1);
      await chat.run(() => find('.year input').select());
      await fill(chat, '.year input', '20');
      await until(async () => (await chat.dump()).includes('["20-5-5"],["1"],["0"],[]'));

      const half = 'Ada|1|5|5|20|1|0';
      await chat.reload();
      await until(async () => (await entered(chat)) === half);
      const other = await open();
      await until(async () => (await entered(other)) === half);
      await other.run(() => find('.year input').select());
      await fill(other, '.year input', '2031');
      await other.keys('Enter');
      const answer = {
        name: 'Ada',
        count: 1,
        day: '2031-05-05',
        size: 'm',
        extras: ['Hood'],
        isGift: false,
      };
      const reply = await stage.model.next();
      expect(reply.lines.at(-1)).to.equal(`tool: ${JSON.stringify(answer)}`);
      reply.text('Ordered.').end();
      await chat.shows('Ordered.');
      expect(await texts(chat, '.values dd')).to.eql([
        'Ada',
        '1',
        'May 5, 2031',
        'Medium',
        'Hood',
        'No',
      ]);
      expect([await entered(chat), stage.model.requests.length]).to.eql([undefined, 2]);
      expect(await chat.dump()).not.to.include('entered/');
    });

    it('says that it cannot draw a schema, which can then be declined', async () => {
      const nested = { type: 'object', properties: { place: { type: 'object' } } };
      const chat = await called(pageWith(asking(nested), 'lang="de"'), 'order');
      await chat.shows('kann hier nicht angezeigt werden');
      await chat.press('Ablehnen');
      expect(await lastLine()).to.equal('tool: Error: The user declined to answer.');
    });

    it('is cancelled by a new message', async () => {
      const chat = await called(pageWith(asking(ORDER)), 'order');
      await chat.ask('Never mind');
      expect((await stage.model.next()).lines.slice(-2)).to.eql([
        'tool: Error: The call was cancelled.',
        'user: Never mind',
      ]);
      await chat.shows('Not answered: Your order');
    });
  });

  describe('an approval', () => {
    const REFUND = `chat.tools = [{
      name: 'refund', title: 'Refund', execute: () => 'Paid',
      parameters: { type: 'object', properties: { eur: { title: 'Amount' } } },
      needsApproval: ({ eur }) => eur > 20,
    }];`;

    it('shows labelled values, and sends a reason that has lasted through a reload', async () => {
      const chat = await called(pageWith(REFUND), 'refund', { eur: 75, orderId: 'A1' });
      await chat.shows('Approve this: Refund?');
      expect(await texts(chat, '.values > *')).to.eql(['Amount', '75', 'Order id', 'A1']);
      expect(await chat.isVisible('.approval pre')).to.equal(false);
      await chat.click('.approval details:has(.reason) summary');
      await fill(chat, '.reason', 'Too much');
      await chat.audit();
      await until(async () => (await chat.dump()).includes('Too much'));
      await chat.reload();
      await until(() => chat.run(() => find('.reason')?.value === 'Too much'));
      await fill(chat, '.reason', '\n');
      const reply = await stage.model.next();
      expect(reply.lines.at(-1)).to.match(/did not approve.*Too much$/);
      reply.call('c2', 'refund', { eur: 5 }).end('tool_calls');
      expect(await lastLine()).to.equal('tool: Paid');
    });

    it('keeps its buttons beside a renderer, unless that has its own', async () => {
      const code = `${REFUND}
        const tools = { '*': ({ name, state }, { approve, isLast }) =>
          Object.assign(document.createElement('button'), { textContent: ['Pay', name, state, isLast].join(' '), onclick: approve }) };
        chat.renderers = { tools };`;
      const chat = await called(pageWith(code), 'refund', { eur: 75 });
      await chat.shows('Pay refund awaiting-approval true');
      await chat.sees('[part~=approve]');
      await chat.run(
        (chat) => void (chat.renderers = { ...chat.renderers, ownControls: ['refund'] }),
      );
      await until(async () => !(await chat.isVisible('[part~=approve]')));
      await chat.press('Pay');
      expect(await lastLine()).to.equal('tool: Paid');
      await chat.shows('Pay refund done false');
    });
  });

  it('draws code with the host’s renderer, and adds its actions and follow-ups', async () => {
    const code = `chat.renderers = { code: { chart: (source) => 'Chart of ' + source } };
      chat.messageActions = [
        { label: 'Share', run: ({ messages }) => (window.shared = messages[0].contents[0].text) },
        { label: 'Never', when: () => false, run() {} },
      ];
      chat.followUps = async (messages) => {
        sessionStorage.asked = Number(sessionStorage.asked ?? 0) + 1;
        return ['After ' + messages.length, '<i>Thanks</i>'];
      };`;
    const chat = await open(pageWith(code));
    await chat.ask('Plot');
    const text = '```chart\n1 2\n```\n\n```js\nplain\n```';
    (await stage.model.next()).text(text).end();
    await chat.shows('Chart of 1 2');
    expect(await texts(chat, 'pre')).to.eql(['plain']);
    await chat.press('Share');
    expect([await chat.run(() => window.shared), await chat.count('Never')]).to.eql([text, 0]);
    await chat.shows('<i>Thanks</i>');
    await chat.audit();
    await chat.reload();
    await chat.press('After 2');
    expect(await lastLine()).to.equal('user: After 2');
    expect([await chat.count('Thanks'), await chat.run(() => sessionStorage.asked)]).to.eql([
      0,
      '1',
    ]);
  });

  describe('the composer', () => {
    it('queues messages during a reply, in order, through a reload and a withdrawal', async () => {
      const chat = await open(pageWith(''));
      await chat.ask('One');
      const reply = (await stage.model.next()).text('First');
      await chat.shows('First');
      await chat.type('Two');
      await chat.click('.send');
      await chat.shows('Waiting to send');
      await chat.run((chat) => Promise.all([chat.send('Three'), chat.send('Four')]));
      await chat.reload();
      await chat.shows('Four');
      await chat.press('Withdraw');
      await until(() => chat.run(({ draft }) => draft === 'Four'));
      reply.end();
      for (const asked of ['Two', 'Three']) {
        const next = await stage.model.next();
        expect(next.lines.at(-1)).to.equal(`user: ${asked}`);
        next.text('Fine').end();
      }
      await until(async () => (await chat.history()).length === 6);
      await chat.run((chat) => void (chat.draft = 'Five'));
      await until(async () => (await chat.draft()) === 'Five');
    });

    it('offers mentions and commands, whose ids reach the request', async () => {
      const code = `const people = [{ id: 'u1', label: 'Ada King' }, { id: 'u2', label: 'Alan' }];
        chat.triggers = [
          { character: '@', search: async (query) => {
            if (query === 'x') throw new Error('Down');
            return people.filter(({ label }) => label.toLowerCase().startsWith(query));
          } },
          { character: '/', search: () => [{ id: 'sum', label: 'summary', description: 'Sums up' }] },
        ];`;
      const chat = await open(pageWith(code));
      const offers = (labels) =>
        until(async () => (await texts(chat, '[role=option]')).join() === labels);
      await chat.sees('[role=combobox]');
      await chat.type('/');
      await chat.sees('[role=option]');
      await chat.keys('Tab');
      await chat.type('a/b me@x @a');
      await offers('Ada King,Alan');
      await chat.audit();
      await chat.keys('ArrowDown', 'Enter');
      await chat.type('@');
      await offers('Ada King,Alan');
      await chat.click('[role=option]');
      expect(await chat.draft()).to.equal('/summary a/b me@x @Alan @Ada King ');
      await chat.keys(...Array(10).fill('Backspace'));
      await chat.type('@x');
      await until(async () =>
        (await texts(chat, '.triggers')).join().includes('could not be loaded'),
      );
      await chat.keys('Escape');
      await until(async () => (await chat.dump()).includes('@Alan @x'));
      await chat.reload();
      await until(() => chat.draft());
      await chat.ask('');
      const { content } = (await stage.model.next()).body.messages.at(-1);
      expect(
        JSON.stringify(content)
          .match(/\[[@/].*?"\]/g)
          .join()
          .replaceAll('\\', ''),
      ).to.equal('[/summary: id "sum"],[@Alan: id "u2"]');
      expect(await chat.count(': id')).to.equal(0);
    });
  });

  describe('shared state', () => {
    const LOG = `window.heard = [];
      for (const name of ['state', 'data'])
        chat.addEventListener('threadkeep-' + name, ({ detail }) => heard.push(...[detail.state ?? detail.data ?? []].flat()));`;
    const holds = (chat, state) =>
      until(
        async () =>
          (await chat.run((chat) => JSON.stringify(chat.agentState))) === JSON.stringify(state),
      );

    it('follows AG-UI as it streams, takes the page’s changes, and follows the branch', async () => {
      const chat = await open(pageWith(LOG, 'protocol="ag-ui"'));
      await chat.run((chat) => ((chat.agentState = { size: 'M', items: [] }), chat.send('Go')));
      const first = await stage.model.next();
      expect(first.body.state).to.eql({ size: 'M', items: [] });
      const add = (reply, value) =>
        reply.event({ type: 'STATE_DELTA', delta: [{ op: 'add', path: '/items/-', value }] });
      const finish = (reply) =>
        reply
          .event({ type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: 'Done' })
          .event({ type: 'RUN_FINISHED' })
          .response.end();
      add(first, 'hat');
      await holds(chat, { size: 'M', items: ['hat'] });
      await chat.run((chat) => chat.conversation.setAgentState({ ...chat.agentState, size: 'L' }));
      finish(add(first, 'sock'));
      const ended = { size: 'L', items: ['hat', 'sock'] };
      await holds(chat, ended);
      expect((await chat.run(() => window.heard)).at(-1)).to.eql(ended);
      await holds(await open(), ended);

      await chat.press('Regenerate');
      const again = await stage.model.next();
      expect(again.body.state).to.eql({ size: 'M', items: [] });
      finish(add(again, 'map'));
      await holds(chat, { size: 'M', items: ['map'] });
      await chat.becomes('idle');
      await chat.press('Previous version');
      await holds(chat, ended);
      await holds(await chat.reload(), ended);
      await chat.ask('More');
      expect((await stage.model.next()).body.state).to.eql(ended);
    });

    it('raises transient data once, and never stores it', async () => {
      const chat = await open(pageWith(LOG, 'protocol="ai-sdk"'));
      await chat.ask('Go');
      const reply = (await stage.model.next())
        .event({ type: 'data-toast', data: 'Fleeting', transient: true })
        .event({ type: 'text-delta', id: 'a', delta: 'Lasting' });
      await until(async () => (await chat.dump()).includes('Lasting'));
      expect(await chat.dump()).not.to.include('Fleeting');
      reply.event({ type: 'finish' }).response.end();
      await chat.becomes('idle');
      expect(await chat.dump()).not.to.include('Fleeting');
      expect(await chat.run(() => window.heard)).to.eql(['Fleeting']);
    });
  });

  it('loads none of this in a page that only has a tool', async () => {
    const chat = await open(pageWith(`chat.tools = [{ name: 'time', execute: () => 'Noon' }];`));
    await chat.ask('When?');
    (await stage.model.next()).call('c', 'time').end('tool_calls');
    (await stage.model.next()).text('At noon').end();
    await chat.shows('At noon');
    expect(stage.site.requested.join()).not.to.match(
      /live-form|questions|triggers|follow-ups|message-actions/,
    );
  });
});
