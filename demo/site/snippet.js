// The playground's options as attributes and CSS, for the live chat and the snippet alike.
import { SCENES } from '../agent/scenes.js';
import { declarationsOf } from './themes.js';

/**
 * An attribute that is `true` has no value, and one that is falsy is left out.
 *
 * @param agent Its `id`, `heading`, `suggestions` and `connection`.
 */
export function attributesOf(options, { id, heading, suggestions, connection = {} }) {
  const { layout, lang, dir, attachments, redact, confidential } = options;
  const { endpoint, protocol, model } = connection;
  const direction = dir || (lang === 'ar' ? 'rtl' : 'ltr');
  return {
    endpoint,
    protocol: protocol !== 'openai-chat' && protocol,
    model,
    // An encrypted thread would not open once the option was off, so those are kept apart.
    'agent-id': `${id}${confidential ? '-confidential' : ''}`,
    heading,
    suggestions: suggestions && JSON.stringify(suggestions),
    layout,
    lang: lang !== 'en' && lang,
    dir: (dir || direction === 'rtl') && direction,
    'allow-attachments': Boolean(attachments),
    redact: redact && 'email phone card secret',
    confidential: Boolean(confidential),
  };
}

export const stylesOf = ({ scheme, theme }) => [['color-scheme', scheme], ...declarationsOf(theme)];

/** JSON reads better in single quotes. */
function quote(value) {
  const mark = value.includes('"') ? "'" : '"';
  return mark + value.replaceAll('&', '&amp;').replaceAll(mark, `&#${mark.charCodeAt(0)};`) + mark;
}

const KEY_NOTE = [
  '<!-- Your endpoint needs a key, which is not shown here. Any visitor could read a key in the',
  '     page, so keep it on your server, behind createProxyHandler from threadkeep/server. -->',
];

/** The snippet registers no tools, so it must not suggest a question that takes one. */
const needsTools = (prompt) => SCENES.some((scene) => scene.prompt === prompt && scene.needs);

export function snippetOf(options, agent) {
  // A closed chat needs only its launcher, which loads the rest when it is wanted.
  const script = options.layout === 'page' ? 'threadkeep.js' : 'threadkeep-launcher.js';
  const suggestions = agent.suggestions?.filter((prompt) => !needsTools(prompt));
  const attributes = Object.entries(attributesOf(options, { ...agent, suggestions }))
    .filter(([, value]) => value)
    .map(([name, value]) => `  ${value === true ? name : `${name}=${quote(value)}`}`);
  return [
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<script type="module" src="/dist/${script}"></script>`,
    ...(agent.headers ? KEY_NOTE : []),
    '<agent-chat',
    ...attributes,
    '></agent-chat>',
    '<style>',
    '  agent-chat {',
    ...stylesOf(options).map(([name, value]) => `    ${name}: ${value};`),
    '  }',
    '</style>',
  ].join('\n');
}
