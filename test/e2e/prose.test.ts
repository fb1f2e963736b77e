import axe from 'axe-core';
import { expect } from 'chai';
import { build } from 'esbuild';
import { readdir, readFile } from 'node:fs/promises';
import { root } from '../../scripts/run.js';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { SCRIPT } from './support/site.js';
import { useStage } from './support/stage.js';

const guide = await readFile(new URL('../../docs/answers.md', import.meta.url), 'utf8');
const EXAMPLES = Array.from(guide.matchAll(/```html\n(.*?)```/gs), ([, code]) => code);
const [RENDERERS, OUTSIDE] = EXAMPLES.slice(-2);
const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==';
const SOURCES = [
  { url: 'https://tides.test/moon', title: 'The moon', snippet: 'It pulls the sea.' },
];
const NUMBER = '[part=citation]';

const textsOf = (chat, selector) =>
  chat.run((_, selector) => findAll(selector).map((each) => textIn(each)), selector);

async function answer(stage, chat, text, sources = SOURCES) {
  await chat.ask('Why?');
  (await stage.model.next()).event({ search_results: sources, choices: [] }).text(text).end();
  await chat.becomes('idle');
}

describe('A citation', () => {
  const stage = useStage();
  const card = async (chat) => (await textsOf(chat, '[part=citation-card]:popover-open'))[0];
  const opens = (chat) =>
    until(async () => (await card(chat)) === 'The moontides.testIt pulls the sea.');
  const closes = (chat) => until(async () => !(await card(chat)));
  const middleOf = async (chat, selector) => {
    const { x, y, width, height } = await chat.box(selector);
    return [x + width / 2, y + height / 2];
  };

  it('opens on hover and focus, closes alone on Escape, and fetches nothing from its site', async () => {
    const chat = await Shell.open(stage, shellPage('layout="bubble" open'));
    const requests = [];
    chat.page.on('request', (request) => requests.push(request.url()));
    await answer(stage, chat, 'Tides rise [1].');
    await chat.sees(NUMBER);
    await chat.page.mouse.move(...(await middleOf(chat, NUMBER)));
    await opens(chat);
    const [number, box] = [await chat.box(NUMBER), await chat.box(':popover-open')];
    expect(box.top - number.bottom).to.be.within(0, 12);
    await chat.page.mouse.move(...(await middleOf(chat, ':popover-open')), { steps: 5 });
    await chat.audit();
    await opens(chat);
    await chat.page.mouse.move(0, 0);
    await closes(chat);

    await chat.run((_, number) => find(number).focus(), NUMBER);
    await opens(chat);
    await chat.keys('Tab');
    await chat.focuses('The moon');
    await chat.keys('Escape');
    await closes(chat);
    await chat.focuses('Source 1: The moon');
    expect(await chat.run(({ open }) => open)).to.equal(true);
    await chat.keys('Enter');
    await opens(chat);
    expect(requests.filter((url) => url.includes('tides.test'))).to.eql([]);
  });

  it('gives focus to its number on Escape from its card, though the pointer opened it', async () => {
    const chat = await Shell.open(stage, shellPage());
    await answer(stage, chat, 'Tides rise [1].');
    await chat.sees(NUMBER);
    await chat.page.mouse.move(...(await middleOf(chat, NUMBER)));
    await opens(chat);
    await chat.run(() => find('[part=citation-card] a').focus());
    await chat.keys('Escape');
    await chat.focuses('Source 1: The moon');
  });

  it('opens on a tap, within a phone’s screen, after a reload', async () => {
    const chat = await Shell.open(stage, shellPage());
    await answer(stage, chat, 'So [1].');
    await chat.page.setViewport({ width: 390, height: 700, hasTouch: true });
    await (await chat.reload()).sees(NUMBER);
    await chat.page.touchscreen.tap(...(await middleOf(chat, NUMBER)));
    await opens(chat);
    const { left, right } = await chat.box(':popover-open');
    expect([left >= 0, right <= 390]).to.eql([true, true]);
    await chat.page.touchscreen.tap(200, 450);
    await closes(chat);
  });

  it('has its code fetched only once a chat has one', async () => {
    const chat = await Shell.open(stage, shellPage());
    const fetched = () => stage.site.requested.filter((path) => /citations|numbering/.test(path));
    await answer(stage, chat, 'Plain [1].', []);
    await chat.shows('Plain [1].');
    expect(fetched()).to.eql([]);
    await answer(stage, chat, 'Cited [1].');
    await chat.sees(NUMBER);
    expect(fetched()).not.to.eql([]);
  });
});

describe('Prose renderers', () => {
  const stage = useStage();
  const TEXT = `[Order **7**](/orders/7?a#b), [help](/help), [far](https://far.test/), [bad](javascript:alert(1)) ![dot](${PIXEL}) ![spy](https://far.test/a.png) [1]`;

  it('of the guide draw in the page, and leave the rest to the kit', async () => {
    const chat = await Shell.open(stage, RENDERERS);
    await answer(stage, chat, TEXT);
    await chat.sees('agent-chat > span > sup');
    await chat.shows('Order 7, help, far, bad Load image: spy far.test tides.test');
    const links = await chat.run(() =>
      findAll('[part=link]').map(({ text, target }) => [text, target]),
    );
    expect(links).to.eql([
      ['help', ''],
      ['far', '_blank'],
    ]);
    const photos = () => chat.run(() => findAll('.photo').map(({ alt }) => alt));
    expect(await photos()).to.eql(['dot']);
    await chat.click('.order');
    await until(() => chat.page.url() === `${stage.site.origin}/orders/7?a#b`);
    await chat.run((chat) => void (chat.renderers = undefined));
    await chat.sees(NUMBER);
    expect(await chat.run((chat) => chat.childElementCount)).to.equal(0);
  });

  it('join through `use`, see only safe values, and cannot take words away by failing', async () => {
    const chat = await Shell.open(stage, shellPage());
    await chat.run((chat) => {
      addEventListener('error', (event) => event.preventDefault());
      globalThis.seen = new Map();
      const link = (link) => {
        globalThis.seen.set(link.text, [link.href, link.path ?? null]);
        if (link.text === 'far') throw new Error('Faulty.');
        return link.text.toUpperCase();
      };
      chat.use({ renderers: { prose: { link } } });
    });
    const { origin } = stage.site;
    await answer(
      stage,
      chat,
      `[far](//far.test) [odd](${origin}//far.test) [bad](JaVa&#9;script:1)`,
    );
    await chat.shows('far ODD bad');
    expect(await chat.run(() => Object.fromEntries(globalThis.seen))).to.eql({
      far: ['http://far.test/', null],
      odd: [`${origin}//far.test`, '/far.test'],
    });
  });

  const VIEWS = `const prose = {
      link: ({ path, text }) => ((globalThis.drawn ??= []).push(path), h('b', {}, text + '>' + path)),
      citation: ({ number, site }) => h('b', {}, number + ':' + site),
    };
    const settings = { endpoint: '/v1/chat/completions', worker: 'off' };`;
  const APPS = {
    React: `import { createElement as h } from 'react';
      import { createRoot } from 'react-dom/client';
      import { AgentChat, MarkdownText } from './src/entries/react.ts';
      ${VIEWS}
      createRoot(app).render(h('main', {},
        h(MarkdownText, { text: '[Own](/own)', components: { prose } }),
        h(AgentChat, { ...settings, components: { prose } })));`,
    Vue: `import { createApp, h } from 'vue';
      import './src/entries/agent-chat.ts';
      import { useComponents } from './src/entries/vue.ts';
      ${VIEWS}
      const { renderers, Views } = useComponents({ prose });
      createApp(() => [
        h('markdown-text', { text: '[Own](/own)', '.renderers': renderers }),
        h('agent-chat', { ...settings, '.renderers': renderers }),
        h(Views),
      ]).mount(app);`,
  };
  for (const [name, contents] of Object.entries(APPS)) {
    it(`can be ${name} components, which stay on their line`, async () => {
      const options = { bundle: true, format: 'esm', write: false, logLevel: 'error' } as const;
      const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: root } });
      stage.site.routes['/app.js'] = outputFiles[0].text;
      const chat = await Shell.open(
        stage,
        '<div id="app"></div><script type="module" src="/app.js"></script>',
      );
      await answer(stage, chat, 'See [this](/a) now [1]');
      await chat.shows('See this>/a now 1:tides.test');
      expect(await textsOf(chat, 'markdown-text b')).to.eql(['Own>/own']);
      const tops = await chat.run((chat) =>
        [...chat.querySelectorAll('b')].map((b) => b.getBoundingClientRect().top),
      );
      expect(tops).to.eql([tops[0], tops[0]]);

      const add = (text) =>
        chat.run(
          (chat, text) =>
            chat.appendMessages([{ role: 'assistant', contents: [{ type: 'text', text }] }]),
          text,
        );
      await chat.run(() => void (globalThis.drawn = []));
      await add('Or [that](/b)');
      await chat.shows('Or that>/b');
      expect(await chat.run(() => globalThis.drawn)).not.to.include('/a');
    });
  }
});

describe('<markdown-text>', () => {
  const stage = useStage();
  async function open(body) {
    stage.site.routes['/'] = body;
    const tab = await stage.tab();
    await tab.page.goto(stage.site.origin);
    return tab;
  }
  const has = (tab, selector, text) =>
    until(async () => (await textsOf(tab, selector)).includes(text));

  it('of the guide grows as its text arrives', async () => {
    let report;
    stage.site.routes['/report.md'] = (_, response) => (report = response);
    const tab = await open(OUTSIDE);
    await has(tab, 'strong', 'Loading');
    (await until(() => report))
      .writeHead(200, { 'content-type': 'text/markdown' })
      .write('# Tides\n\nThe **mo');
    await has(tab, 'strong', 'mo');
    report.end('on** <img src=x> **open');
    await has(tab, 'p', 'The moon <img src=x> **open');
  });

  it('loads only the images that it may, looks like its page, and passes axe', async () => {
    const text = `![a](/a.png) ![b](https://far.test/b.png) \`code\`\n\n> Quote\n\n| a |\n|-|\n| b |`;
    const tab =
      await open(`${SCRIPT}<main lang="de" style="background:#123;color:#fff;font:20px serif">
      <markdown-text image-origins="${stage.site.origin}" text="${text}"></markdown-text></main>`);
    await has(tab, 'button', 'Bild laden: b far.test');
    await until(() => stage.site.requested.includes('/a.png'));
    await tab.page.evaluate(axe.source);
    const seen = await tab.run(async () => {
      const { color, fontSize } = getComputedStyle(find('p'));
      const { violations } = await globalThis.axe.run('markdown-text');
      return [color, fontSize, violations.map(({ id }) => id)];
    });
    expect(seen).to.eql(['rgb(255, 255, 255)', '20px', []]);
  });

  it('shows its text as written when the Markdown code cannot be fetched', async () => {
    for (const file of await readdir(`${root}/dist/chunks`)) {
      if (file.startsWith('markdown-'))
        stage.site.routes[`/dist/chunks/${file}`] = (_, response) => response.writeHead(404).end();
    }
    await has(
      await open(`${SCRIPT}<markdown-text text="**Hi**"></markdown-text>`),
      '.written',
      '**Hi**',
    );
  });
});
