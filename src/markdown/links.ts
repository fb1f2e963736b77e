import { html, nothing } from 'lit';
import { AsyncDirective, directive } from 'lit/async-directive.js';
import { EMBEDDED_IMAGE, LINK_SCHEME, parseAddress } from './addresses.js';
import type { View } from './options.js';

const WEB_SCHEME = /^https?:$/;
const SOME_SITE = 'https://relative.invalid';

/** A server does not know the site's origin, so there only a relative address is within it. */
function isWithinSite(href: string, scripted: boolean): boolean {
  if (!scripted) return !parseAddress(href) && parseAddress(href, SOME_SITE)?.origin === SOME_SITE;
  const url = parseAddress(href, document.baseURI);
  return url?.origin === location.origin && WEB_SCHEME.test(url.protocol);
}

/** The chat survives a move within the site, so only other links open a new tab. */
export const targetFor = (href: string, scripted: boolean) =>
  isWithinSite(href, scripted) ? nothing : '_blank';

/** @param text The label as plain text. Without it, the host is not asked to draw the link. */
export function linkTemplate(
  href: string,
  title: string,
  content: unknown,
  view: View,
  text?: string,
) {
  if (!LINK_SCHEME.test(parseAddress(href, SOME_SITE)?.protocol ?? '')) return content;
  // prettier-ignore
  const usual = html`<a part="link" href=${href} title=${title || nothing} target=${targetFor(href, view.scripted)} rel="noopener noreferrer">${content}</a>`;
  if (!view.renderPiece || text === undefined) return usual;
  const url = parseAddress(href, document.baseURI);
  if (!url || !LINK_SCHEME.test(url.protocol)) return usual;
  // A router would take a path that starts with two slashes for another site.
  const path = isWithinSite(href, true)
    ? url.pathname.replace(/^\/+/, '/') + url.search + url.hash
    : undefined;
  return view.renderPiece('link', { href: url.href, path, text, title: title || undefined }, usual);
}

class ConsentedImage extends AsyncDirective {
  #accepted?: string;

  render(href: string, title: string, alt: string, view: View): unknown {
    const url = parseAddress(href, view.scripted ? document.baseURI : undefined);
    const embedded = EMBEDDED_IMAGE.test(href);
    if (!url || !(embedded || WEB_SCHEME.test(url.protocol))) return alt;

    const allowed = view.imageOrigins?.some(
      (origin) => parseAddress(origin)?.origin === url.origin,
    );
    if (embedded || allowed || this.#accepted === href) {
      // prettier-ignore
      const usual = html`<img part="image" referrerpolicy="no-referrer" src=${url.href} alt=${alt} title=${title || nothing}>`;
      const image = { src: url.href, alt, title: title || undefined };
      return view.renderPiece?.('image', image, usual) ?? usual;
    }
    const label = html`${view.labels.loadImage}${alt && `: ${alt}`} <small>${url.host}</small>`;
    if (!view.scripted) return linkTemplate(href, title, label, view);
    const accept = (event: Event) => {
      // The image may be inside a link.
      event.preventDefault();
      this.#accepted = href;
      this.setValue(this.render(href, title, alt, view));
    };
    return html`<button type="button" part="load-image" @click=${accept}>${label}</button>`;
  }
}

/** An image's address can carry a conversation out, so it is fetched only with consent. */
export const imageTemplate = directive(ConsentedImage);
