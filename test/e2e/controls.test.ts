import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Shell } from './support/shell.js';
import { SCRIPT } from './support/site.js';
import { useStage } from './support/stage.js';

const choices = ['fast', 'smart'].map((value) => ({ value, label: value }));
const CONTROLS = [
  { name: 'model', label: 'Model', choices },
  { name: 'deep', label: 'Deep research' },
];
const ATTRIBUTES = `context='{"project":1}' controls='${JSON.stringify(CONTROLS)}'`;
const ENDPOINT = 'endpoint="/v1/chat/completions"';

const PAGES = {
  'agent-chat': (attributes = '', slotted = '') =>
    `${SCRIPT}<agent-chat ${ENDPOINT} ${attributes} style="height: 95vh">${slotted}</agent-chat>`,
  'agent-boundary': (attributes = '', slotted = '') =>
    `${SCRIPT}<agent-boundary ${ENDPOINT} ${attributes}><thread-list style="min-height: 16em"></thread-list>
    <message-list></message-list><message-input>${slotted}</message-input></agent-boundary>`,
};

for (const [tag, page] of Object.entries(PAGES)) {
  describe(`The context and controls of <${tag}>`, () => {
    const stage = useStage();
    const shown = (chat) =>
      chat.run(() => `${find('select:enabled')?.value} ${find('[role=switch]')?.ariaChecked}`);
    const hasValues = (chat, values) => until(async () => (await shown(chat)) === values);
    const hasStored = (chat, values) =>
      until(() =>
        chat.run(
          ({ conversation }, values) =>
            Object.values(conversation.state.options).join(' ') === values,
          values,
        ),
      );

    async function sent() {
      const reply = await stage.model.next();
      reply.text('Yes').end();
      const { model, deep, messages } = reply.body;
      return [model, deep, /project\W+(\d)/.exec(JSON.stringify(messages.at(-1)))?.[1]];
    }

    it('are read from attributes, chosen by keyboard, and sent', async () => {
      const chat = await Shell.open(stage, page(ATTRIBUTES));
      await hasValues(chat, 'fast false');
      await chat.type('Hi');
      await chat.run((host) => host.addEventListener('input', () => (window.heardInput = true)));
      await chat.keys('Tab', 'Tab', 'ArrowDown', 'Tab', 'Space');
      expect(await chat.run(() => window.heardInput)).to.equal(undefined);
      await chat.ask('');
      expect(await sent()).to.eql(['smart', true, '1']);
    });

    it('follow their properties, and give way to what `send` is given', async () => {
      const chat = await Shell.open(stage, page());
      await chat.run((host, controls) => {
        Object.assign(host, { controls, model: 'smart', context: () => ({ project: 2 }) });
      }, CONTROLS);
      await hasValues(chat, 'smart false');
      await chat.ask('Hi');
      expect(await sent()).to.eql(['smart', false, '2']);
      await chat.run((host) => host.send('Hi', { context: { project: 3 }, options: { deep: 1 } }));
      expect(await sent()).to.eql(['smart', 1, '3']);
      await chat.becomes('idle');
      await chat.run(
        (host) => void (host.controls = host.controls.with(1, { name: 'deep', label: 'Slow' })),
      );
      await until(() => chat.run(() => textIn(find('[role=switch]')).includes('Slow')));
      await chat.run((host) => void (host.controls = undefined));
      await until(() => chat.run(() => !find('[part~=control]')));
    });

    it('keep a choice with its thread through a reload, even in an empty chat', async () => {
      const chat = await Shell.open(stage, page(ATTRIBUTES));
      await hasValues(chat, 'fast false');
      await chat.click('[role=switch]');
      await hasStored(chat, 'fast true');
      await hasValues(await chat.reload(), 'fast true');
      await chat.ask('First');
      await sent();
      await chat.press('New chat');
      await hasValues(chat, 'fast false');
      await chat.run(() => find('select').focus());
      await chat.keys('ArrowDown');
      await hasStored(chat, 'smart false');
      await hasValues(await chat.reload(), 'smart false');
      await chat.press('First');
      await hasValues(chat, 'fast true');
    });

    for (const [fault, context, words] of [
      ['throws', `() => { throw new Error('No project is open.'); }`, 'No project is open.'],
      ['is too long', `'x'.repeat(200_000)`, 'The limit is 200000.'],
    ]) {
      it(`refuse a message, and keep its text, if the context ${fault}`, async () => {
        const chat = await Shell.open(stage, page());
        await chat.run(`(host) => void (host.context = ${context})`);
        await chat.ask('Keep me');
        await chat.sees('[part=refusal]');
        expect(await chat.run(() => textIn(find('[part=refusal]')))).to.include(words);
        expect([await chat.draft(), stage.model.requests]).to.eql(['Keep me', []]);
        await chat.run((host) => void (host.context = { project: 4 }));
        await chat.keys('Enter');
        expect((await sent())[2]).to.equal('4');
      });
    }

    it('share a row with slotted controls, and leave the text its width at 320 px', async () => {
      const size = { width: 320, height: 640 };
      const bare = await (await Shell.open(stage, page(), size)).box('textarea');
      const slotted = '<button slot="actions" style="width: 9em; height: 2em">Mine</button>';
      const long = ATTRIBUTES.replace('"label":"smart"', `"label":"${'Very smart '.repeat(9)}"`);
      const chat = await Shell.open(stage, page(long, slotted.repeat(2)), size);
      await hasValues(chat, 'fast false');
      const [text, composer] = [await chat.box('textarea'), await chat.box('[part=composer]')];
      expect(text.width).to.equal(bare.width);
      for (const selector of ['[part~=picker]', '[role=switch]', 'button[slot=actions]']) {
        const { top, right } = await chat.box(selector);
        expect(top, selector).to.be.at.least(text.bottom);
        expect(right, selector).to.be.below(composer.right);
      }
      await chat.audit();
    });
  });
}

describe('A listener that throws', () => {
  const stage = useStage();

  it('is reported, and the chat goes on', async () => {
    const chat = await Shell.open(stage, PAGES['agent-chat']());
    await chat.run((element) => {
      addEventListener(
        'error',
        (event) => (event.preventDefault(), (window.heard = event.message)),
      );
      element.conversation.subscribe(() => JSON.parse('{'));
      return element.newThread();
    });
    await chat.ask('Hi');
    (await stage.model.next()).text('Hello').end();
    await chat.shows('Hello');
    expect(await chat.run(() => window.heard)).to.contain('SyntaxError');
  });
});
