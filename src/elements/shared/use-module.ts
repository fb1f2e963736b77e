import type { CSSResult, ReactiveElement } from 'lit';
import type { LateModule } from '../../model/on-first-use.js';

const RETRY_AFTER_MS = 5000;

/**
 * Call in an update. Gives the module if it has arrived, with any `styles` that it exports added to
 * the element's. If not, asks for it and updates the element afterwards.
 */
export function useModule<T extends object>(element: ReactiveElement, load: LateModule<T>) {
  const sheets = element.shadowRoot?.adoptedStyleSheets;
  const sheet = (load.value as { styles?: CSSResult } | undefined)?.styles?.styleSheet;
  if (sheet && !sheets?.includes(sheet)) sheets?.push(sheet);
  if (!load.value && Date.now() - (load.failedAt ?? 0) > RETRY_AFTER_MS) {
    const update = () => element.requestUpdate();
    load().then(update, () => {
      update();
      addEventListener('online', () => void load().then(update, update), { once: true });
    });
  }
  return load.value;
}
