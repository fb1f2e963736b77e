import { LitElement, type PropertyDeclarations } from 'lit';

/**
 * An element that can be told not to start yet. A server's HTML holds no properties, so an element
 * that started from it would lack its user, its policies and its history.
 */
export class DeferrableElement extends LitElement {
  static override properties: PropertyDeclarations = {
    deferHydration: { type: Boolean, attribute: 'defer-hydration', noAccessor: true },
  };

  #release: (() => void) | undefined;

  /** While set, the element does not start: a framework has yet to give it its properties. */
  set deferHydration(isDeferred: boolean) {
    this.toggleAttribute('defer-hydration', Boolean(isDeferred));
    if (!isDeferred) this.#release?.();
  }
  get deferHydration(): boolean {
    return this.hasAttribute('defer-hydration');
  }

  /** Only the start is put off, so the attribute means nothing once the element has started. */
  protected get isDeferred(): boolean {
    return !this.hasUpdated && this.deferHydration;
  }

  protected override scheduleUpdate(): void | Promise<unknown> {
    if (!this.isDeferred) return super.scheduleUpdate();
    // The children that the server rendered stay in sight meanwhile.
    const slot = this.shadowRoot?.appendChild(document.createElement('slot'));
    return new Promise<void>((resolve) => (this.#release = resolve)).then(() => {
      slot?.remove();
      return this.scheduleUpdate();
    });
  }
}
