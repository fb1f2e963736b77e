import { BUBBLE } from '../elements/agent-chat/icons.js';
import type { AgentChat } from '../elements/agent-chat/agent-chat.js';
import { standInStyles } from './stand-in.styles.js';
import { wordsFor } from './words.js';

/** A launcher that looks like the real one, and gives way to it once the chat has drawn that. */
export class StandIn {
  readonly #chat: HTMLElement;
  readonly #load: () => Promise<void>;
  /** It has a shadow root of its own, since the chat's styles are replaced when the kit loads. */
  readonly #box = create(
    'div',
    { exportparts: 'base,launcher' },
    create('slot', { name: 'launcher' }),
  );
  readonly #button: HTMLElement;
  readonly #alert = create('p', { role: 'alert' });
  readonly #icon = createIcon();
  #isPressed = false;
  #wantsOpen = false;

  constructor(chat: HTMLElement, load: () => Promise<void>) {
    this.#chat = chat;
    this.#load = load;
    const label = { 'aria-haspopup': 'dialog', 'aria-expanded': 'false' };
    const button = (this.#button = create(
      'button',
      { part: 'launcher', ...label },
      create('slot'),
    ));
    // An icon that the page gives comes through the box. The default one has this root's styles.
    button.append(this.#icon);
    this.#box.addEventListener('slotchange', () => this.#chooseIcon());
    const base = create('div', { part: 'base' }, button, this.#alert);
    withStyles(this.#box, standInStyles).append(base);
    const root = withStyles(chat, ':host{display:contents}:host([hidden]){display:none}');
    this.#observer.observe(root, { childList: true, subtree: true });

    for (const type of ['pointerenter', 'focus']) {
      // Only a press says that it has failed.
      button.addEventListener(type, () => void load().catch(() => undefined));
    }
    button.addEventListener('click', () => this.#open());
    // Between press and release, the real launcher may take the icon, and must not take the click.
    button.addEventListener('pointerdown', ({ pointerId }) => {
      this.#isPressed = true;
      button.setPointerCapture(pointerId);
    });
    for (const type of ['pointerleave', 'pointercancel']) {
      button.addEventListener(type, () => setTimeout(() => this.#release()));
    }
  }

  show(isShown: boolean): void {
    this.#button.ariaLabel = wordsFor(this.#chat)[0];
    if (!isShown) this.#box.remove();
    else if (!this.#box.parentNode && !this.#chat.matches(':defined'))
      this.#chat.shadowRoot?.append(this.#box);
    this.#chooseIcon();
  }

  /** Loads the kit for a chat that is to open. If that fails, the chat is closed and says so. */
  async load(): Promise<void> {
    this.#button.ariaBusy = 'true';
    this.#alert.textContent = '';
    try {
      await this.#load();
    } catch (error) {
      console.error(error);
      this.#wantsOpen = false;
      this.#button.ariaBusy = null;
      this.#alert.textContent = wordsFor(this.#chat)[1];
      // Otherwise setting `open` again would change nothing.
      this.#chat.removeAttribute('open');
    }
  }

  readonly #observer = new MutationObserver(() => this.#giveWay());

  #chooseIcon(): void {
    this.#icon.style.display = this.#chat.querySelector(':scope>[slot=launcher]') ? 'none' : '';
  }

  #open(): void {
    this.#wantsOpen = true;
    this.#release();
    void this.load();
  }

  #release(): void {
    this.#isPressed = false;
    this.#giveWay();
  }

  #giveWay(): void {
    const root = this.#chat.shadowRoot;
    if (this.#isPressed || !root?.querySelector('.threadkeep')) return;
    const real = root.querySelector<HTMLElement>('.launcher');
    const hadFocus = root.activeElement === this.#box;
    this.#observer.disconnect();
    this.#box.remove();
    if (hadFocus) real?.focus();
    if (this.#wantsOpen && !(this.#chat as AgentChat).open) real?.click();
    this.#wantsOpen = false;
  }
}

function create(tag: string, attributes: Record<string, string> = {}, ...children: Node[]) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function createIcon(): SVGElement {
  const createSvg = (tag: string) => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const [svg, path] = [createSvg('svg'), createSvg('path')];
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.ariaHidden = 'true';
  path.setAttribute('d', BUBBLE);
  svg.append(path);
  return svg;
}

/** A sheet, unlike a `<style>`, needs no leave from the page's Content-Security-Policy. */
function withStyles(host: Element, styles: string): ShadowRoot {
  const root = host.shadowRoot ?? host.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];
  return root;
}
