import { html, nothing } from 'lit';
import { styleMap } from 'lit/directives/style-map.js';
import { euros, productOf } from '../../agent/catalogue.js';
import { totalOf } from './tools.js';

const picture = ({ colour }) =>
  html`<svg
    class="picture"
    viewBox="0 0 120 100"
    aria-hidden="true"
    style=${styleMap({ color: colour })}
  >
    <path d="M47 20 30 27q-5 2-6 8l-7 39 12 3 9-31v40h44V46l9 31 12-3-7-39q-1-6-6-8l-17-7z" />
    <path class="shade" d="M47 20q0-11 13-11t13 11L60 31zM38 81h44v5H38z" />
    <path class="seam" d="M60 31v55M44 60l6 12m26-12-6 12" />
  </svg>`;

export function productCards({ arguments: { products = [] }, state, result }, { respond }) {
  const card = (product) => {
    const isChosen = result?.product === product.id;
    const choose = html`<button
      aria-label="Choose ${product.name}"
      @click=${() => respond({ product: product.id })}
    >
      Choose
    </button>`;
    return html`<li class=${isChosen ? 'chosen' : ''}>
      ${picture(product)}
      <div>
        <strong>${product.name}</strong>
        <small>${product.note}</small>
        <span>${euros(product.price)}</span>
      </div>
      ${state === 'awaiting-input' ? choose : isChosen ? html`<em>✓ Chosen</em>` : nothing}
    </li>`;
  };
  return html`<ul class="products">
    ${products.map(productOf).filter(Boolean).map(card)}
  </ul>`;
}

export function addedLine({ state, callId }, basket = []) {
  // A reload may come between a call's change to the basket and its result.
  const isAdded = state === 'done' || basket.some((line) => line.callId === callId);
  return html`<p class="added">
    ${isAdded ? '✓ Added to your basket' : state === 'running' ? 'Adding…' : 'Not added'}
  </p>`;
}

const dayOf = (date) =>
  new Date(date).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });

export function basketView(basket, remove) {
  const row = (line, index) => {
    const product = productOf(line.product);
    return html`<li>
      ${picture(product)}
      <div>
        <strong>${product.name}</strong>
        <small>Size ${line.size} · ${dayOf(line.date)}${line.wrapped ? ' · Gift' : ''}</small>
        <button aria-label="Remove ${product.name}" @click=${(event) => remove(index, event)}>
          Remove
        </button>
      </div>
      <span>${euros(product.price)}</span>
    </li>`;
  };
  return html`<details ?open=${matchMedia('(width >= 56rem)').matches}>
    <summary>
      Basket (${basket.length}) <span role="status">${euros(totalOf(basket))}</span>
    </summary>
    ${
      basket.length > 0
        ? html`<ul>
            ${basket.map(row)}
          </ul>`
        : html`<p>Nothing yet. Ask the assistant for a jacket.</p>`
    }
  </details>`;
}
