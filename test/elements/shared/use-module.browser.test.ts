import { expect, fixture } from '@open-wc/testing';
import { html, LitElement } from 'lit';
import { useModule } from '../../../src/elements/shared/use-module.js';
import { importOnFirstUse } from '../../../src/model/on-first-use.js';
import { until } from '../../support/builders.js';

describe('a module that fails to load', () => {
  it('is said to have failed, and is fetched again when the network returns', async () => {
    let isOnline = false;
    const load = importOnFirstUse(async () => {
      if (!isOnline) throw new TypeError('Failed to fetch');
      return { text: 'Here' };
    });
    class Late extends LitElement {
      override render() {
        return html`${useModule(this, load)?.text ?? (load.failedAt ? 'Failed' : 'Waiting')}`;
      }
    }
    customElements.define('late-module', Late);
    const { shadowRoot } = await fixture('<late-module></late-module>');
    await until(() => shadowRoot.textContent === 'Failed');
    expect(await load().catch(({ code }) => code)).to.equal('not-loaded');

    isOnline = true;
    dispatchEvent(new Event('online'));
    await until(() => shadowRoot.textContent === 'Here');
  });
});
