import { expect } from 'chai';
import { ERROR_MESSAGES } from '../../../src/model/errors.js';
import { describeError } from '../../../src/elements/localize/describe-error.js';
import { ATTACHMENT_STRINGS } from '../../../src/elements/localize/english/attachments.js';
import { BLOCK_STRINGS } from '../../../src/elements/localize/english/blocks.js';
import { CHAT_STRINGS } from '../../../src/elements/localize/english/chat.js';
import { CITATION_STRINGS } from '../../../src/elements/localize/english/citations.js';
import { FORM_STRINGS } from '../../../src/elements/localize/english/form.js';
import { MARKDOWN_STRINGS } from '../../../src/elements/localize/english/markdown.js';
import { PAGING_STRINGS } from '../../../src/elements/localize/english/paging.js';
import { MCP_STRINGS } from '../../../src/elements/localize/english/mcp.js';
import { QUESTION_STRINGS } from '../../../src/elements/localize/english/questions.js';
import { TRIGGER_STRINGS } from '../../../src/elements/localize/english/triggers.js';
import { REFUSAL_STRINGS } from '../../../src/elements/localize/english/refusals.js';
import { UPLOAD_STRINGS } from '../../../src/elements/localize/english/uploads.js';
import { VOICE_STRINGS } from '../../../src/elements/localize/english/voice.js';
import { fill, loadLocale, Locale, setStrings } from '../../../src/elements/localize/locale.js';
import { SHELL_WORDS } from '../../../src/elements/localize/shell-words.js';
import { TRANSLATIONS } from '../../../src/elements/localize/translations.js';

const ENGLISH = {
  ...ERROR_MESSAGES,
  ...ATTACHMENT_STRINGS,
  ...BLOCK_STRINGS,
  ...CHAT_STRINGS,
  ...CITATION_STRINGS,
  ...FORM_STRINGS,
  ...MARKDOWN_STRINGS,
  ...PAGING_STRINGS,
  ...MCP_STRINGS,
  ...QUESTION_STRINGS,
  ...TRIGGER_STRINGS,
  ...REFUSAL_STRINGS,
  ...SHELL_WORDS,
  ...UPLOAD_STRINGS,
  ...VOICE_STRINGS,
};

const placesIn = (string) => (string?.other ?? string)?.match(/\{\w+\}/g)?.sort();

describe('Locale', () => {
  for (const [lang, translation] of TRANSLATIONS) {
    it(`has every string in ${lang}, with the same places`, async () => {
      const { default: strings } = await translation();
      expect(strings).to.include.all.keys(Object.keys(ENGLISH));
      for (const [name, english] of Object.entries(ENGLISH)) {
        expect(placesIn(strings[name]), name).to.deep.equal(placesIn(english));
      }
    });
  }

  it('prefers the region’s strings, then the language’s, then the translation', async () => {
    setStrings('pt', { send: 'Mandar', stop: 'Pare' });
    setStrings('pt-PT', { send: 'Remeter' });
    const { send, stop, copy } = (await loadLocale('pt_pt')).words(CHAT_STRINGS);
    expect([send, stop, copy]).to.deep.equal(['Remeter', 'Pare', 'Copiar']);
  });

  it('reads a missing, malformed or untranslated language as English', async () => {
    for (const lang of ['', 'not a tag', 'fi']) {
      expect((await loadLocale(lang)).words(CHAT_STRINGS).send).to.equal('Send');
    }
  });

  it('picks plural forms, and leaves values as they are', () => {
    expect(new Locale('en').count(CHAT_STRINGS.tokens, 1)).to.equal('1 token');
    expect(new Locale('ar').count({ two: 'two', other: 'other' }, 2)).to.equal('two');
    expect(fill('{name} {limit}', { name: '$& {limit}', limit: 1 })).to.equal('$& {limit} 1');
  });

  it('keeps the direction of a server’s words apart from Arabic', async () => {
    const error = { code: 'refused', detail: 'No model.' };
    expect(describeError(error, await loadLocale('ar'))).to.match(/ \u2068No model\.\u2069$/);
    expect(describeError(error, await loadLocale('de'))).to.match(/ No model\.$/);
  });
});
