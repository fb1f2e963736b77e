export const LINK_SCHEME = /^(?:https?|mailto|tel):$/;
/** These fetch nothing and, unlike SVG, hold no markup. */
export const EMBEDDED_IMAGE = /^data:image\/(?:png|jpeg|gif|webp|avif)[;,]/i;

/** Parses as the browser will, which drops tabs and ignores case. Relative addresses get `base`. */
export function parseAddress(href: string, base?: string) {
  try {
    return new URL(href, base);
  } catch {
    return undefined;
  }
}
