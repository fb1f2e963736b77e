import type { ReactiveController, ReactiveElement } from 'lit';
import { useModule } from '../shared/use-module.js';
import { Locale, stringListeners } from './locale.js';

/**
 * Keeps its host in the language of the nearest `lang`, across shadow roots. Direction needs no
 * script: `dir` is inherited, and the styles use logical properties and `:dir()`.
 */
export class LocalizeController implements ReactiveController {
  locale = new Locale();
  readonly #host: ReactiveElement;
  #observer: MutationObserver | undefined;

  constructor(host: ReactiveElement) {
    (this.#host = host).addController(this);
  }

  hostConnected(): void {
    this.#observer ??= new MutationObserver(this.#refresh);
    stringListeners.add(this.#refresh);
    this.#refresh();
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
    stringListeners.delete(this.#refresh);
  }

  hostUpdate(): void {
    const { missing, lang } = this.locale;
    if (missing && useModule(this.#host, missing)) this.locale = new Locale(lang);
  }

  readonly #refresh = (): void => {
    let lang: string | null | undefined;
    for (let element: Element | undefined = this.#host; element;) {
      const root = element.getRootNode();
      lang ??= element.closest('[lang]')?.getAttribute('lang');
      this.#observer?.observe(root, { subtree: true, attributeFilter: ['lang'] });
      element = root instanceof ShadowRoot ? root.host : undefined;
    }
    this.locale = new Locale(lang ?? undefined);
    this.#host.requestUpdate();
  };
}
