import axe from 'axe-core';
import { expect } from 'chai';
import { until } from '../../support/builders.js';
import { Chat } from './chat.js';
import { SCRIPT } from './site.js';

/** A page with `<agent-chat>`, and more markup before it and inside it if given. */
export const shellPage = (attributes = '', before = '', inside = '') => `${SCRIPT}
<meta name="viewport" content="width=device-width">${before}
<agent-chat ${attributes} endpoint="/v1/chat/completions">${inside}</agent-chat>`;

/** A visitor's hands and eyes on `<agent-chat>`, or on a boundary with a `<thread-list>`. */
export class Shell extends Chat {
  /** A tab of a stage on `path`, once the element has drawn itself. */
  static async open(stage, body, { path = '/', width = 1280, height = 720 } = {}) {
    if (body !== undefined) stage.site.routes[path] = body;
    const shell = new Shell((await stage.tab()).page);
    await shell.page.setViewport({ width, height });
    return shell.goto(stage.site.origin + path);
  }

  run(fn, ...values) {
    return super.run(
      `(_, ...values) => (${fn})(find('agent-chat, agent-boundary'), ...values)`,
      ...values,
    );
  }

  async restored() {
    await until(() =>
      this.run(
        (chat) =>
          !!find('.closed .launcher') ||
          ((!!find('nav') || chat?.readOnly) && chat.status !== 'restoring'),
      ),
    );
    return this;
  }

  isVisible(selector) {
    return this.run(
      (_, selector) =>
        findAll(selector).some((e) => e.checkVisibility({ visibilityProperty: true })),
      selector,
    );
  }

  sees(selector) {
    return until(() => this.isVisible(selector));
  }

  box(selector) {
    return this.run((_, selector) => find(selector).getBoundingClientRect().toJSON(), selector);
  }

  /** Clicks with the mouse, once the element is there and at rest. */
  async click(selector) {
    await this.page.bringToFront();
    await this.sees(selector);
    await this.settled();
    const { x, y, width, height } = await this.box(selector);
    await this.page.mouse.click(x + width / 2, y + height / 2);
  }

  settled() {
    return this.run(() =>
      Promise.allSettled(
        findAll('.panel, .sidebar').flatMap((e) => e.getAnimations().map((a) => a.finished)),
      ),
    );
  }

  async keys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The name of the control that has focus. */
  focused() {
    return this.run(() => {
      let element = document.activeElement;
      while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
      return element.matches('button, a, input, textarea')
        ? (element.ariaLabel ?? textIn(element).trim())
        : element.localName;
    });
  }

  focuses(name) {
    return this.#reaches(() => this.focused(), name);
  }

  /** Waits until the thread list's rows have these names. */
  lists(names) {
    const read = () => this.run(() => findAll('.row .name').map((name) => textIn(name)));
    return this.#reaches(read, names);
  }

  /** Waits until the rows that have signs are these, as `{ name: labels }`. */
  signs(expected) {
    const read = () =>
      this.run(() =>
        Object.fromEntries(
          findAll('.row:has(.sign)').map((row) => [
            textIn(find('.name', row)),
            findAll('.sign', row)
              .map(({ ariaLabel }) => ariaLabel)
              .join(', '),
          ]),
        ),
      );
    return this.#reaches(read, expected);
  }

  /** Fails if axe finds a fault in the chat as it is now. */
  async audit() {
    await this.settled();
    if (!(await this.run(() => 'axe' in globalThis))) await this.page.evaluate(axe.source);
    const faults = await this.run(async (chat) => {
      const options = { resultTypes: ['violations'], rules: { 'target-size': { enabled: true } } };
      const { violations } = await globalThis.axe.run(chat, options);
      return violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
    });
    expect(faults).to.eql([]);
  }

  /** Stores threads of one turn each, given as `[title, answer, days ago]`. */
  seed(threads) {
    return this.run(async ({ repository, userId = 'anonymous' }, threads) => {
      const now = Date.now();
      const say = (role, text) => [{ role, contents: [{ type: 'text', text }] }];
      for (const [index, [title, answer = 'Yes.', days = 0]] of threads.entries()) {
        const at = now - days * 86_400_000 - index;
        const turn = { id: 'a', parentId: null, at, finishReason: 'stop' };
        const turns = [{ ...turn, input: say('user', title), output: say('assistant', answer) }];
        const thread = { id: `t${index}`, agentId: 'default', createdAt: at, title, turns };
        await repository.saveThread(userId, thread);
      }
    }, threads);
  }

  async #reaches(read, expected) {
    let actual;
    await until(
      async () => (actual = JSON.stringify(await read())) === JSON.stringify(expected),
    ).catch((cause) => {
      throw new Error(`Expected ${JSON.stringify(expected)}, but saw ${actual}.`, { cause });
    });
  }
}
