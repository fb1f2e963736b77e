import { createHash } from 'node:crypto';
import { formStyles } from '../../elements/agent-form-boundary/agent-form-boundary.styles.js';
import { CHAT_STRINGS } from '../../elements/localize/english/chat.js';
import type { Locale } from '../../elements/localize/locale.js';
import { createId } from '../../model/ids.js';
import type { Address } from './address.js';
import { escapeHtml } from './markup.js';
import type { FormHandlerOptions, FormPageParts } from './options.js';

const STYLES = `${formStyles}
.threadkeep-page { color-scheme: light dark; }
.threadkeep-page body { margin: 0; }
.threadkeep-page agent-form-boundary { height: 100dvh; }
.threadkeep-page main > h1 { position: absolute; margin: 0; clip-path: inset(50%); }
`.replace(/\n\s+/g, '\n');

const STYLES_VERSION = createHash('sha256').update(STYLES).digest('hex').slice(0, 12);

export function styleSheet(): Response {
  return new Response(STYLES, {
    headers: {
      'content-type': 'text/css; charset=utf-8',
      // Private, as a host may set a cookie on any response.
      'cache-control': 'private, max-age=31536000, immutable',
    },
  });
}

const defaultPage = ({ head, chat, lang }: FormPageParts, locale: Locale) => {
  const title = escapeHtml(locale.words(CHAT_STRINGS).conversation);
  const dir = /^(ar|fa|he|ur)\b/.test(lang) ? 'rtl' : 'ltr';
  return `<!doctype html>
<html class="threadkeep-page" lang="${lang}" dir="${dir}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${head}
</head>
<body><main><h1>${title}</h1>${chat}</main></body>
</html>`;
};

/** The page's HTML before the chat, and after it. */
export async function renderFrame(
  { page, script }: Pick<FormHandlerOptions, 'page' | 'script'>,
  request: Request,
  address: Address,
  locale: Locale,
  isGrowing = false,
): Promise<[string, string]> {
  const styles = escapeHtml(address.link({ styles: STYLES_VERSION }));
  // A module waits for the end of its page, and one that grows ends only with the reply.
  const loader = script
    ? `<script type="module"${isGrowing ? ' async' : ''} src="${escapeHtml(script)}"></script>`
    : '';
  const head = `<link rel="stylesheet" href="${styles}">${loader}`;
  const parts = { head, chat: `<!--${createId()}-->`, lang: locale.lang };
  const whole = page ? await page(parts, request) : defaultPage(parts, locale);
  const [before = '', after, ...more] = whole.split(parts.chat);
  if (after === undefined || more.length > 0) throw new TypeError('page must hold chat once.');
  return [before, after];
}
