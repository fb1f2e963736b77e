import { Tokenizer, type Token, type Tokens } from 'marked';
import { MARK_START } from './marks.js';
import { PIECE_LENGTH } from './pieces.js';
import { interruption, markdownFence } from './syntax.js';

/** Short rows are padded, so a very wide table would make millions of cells from little text. */
const MAX_COLUMNS = 64;
/** A link definition is repeated wherever it is used. */
const MAX_DEFINITION_LENGTH = 8192;
/** A definition shows nothing, so a remark such as "[Note]: important" must not pass for one. */
const ADDRESS = /^(?:[/#]|[!-~]*[/.:][^\s.])/;
/** Much quicker than Marked's own pattern at finding that a paragraph has no underline. */
const UNDERLINED = /^(?:.+\n)+? {0,3}[=-]/;
const CJK_PUNCTUATION = /[、。〈-】！（），：；？“”]/;

/** How far a list or table is searched for an interruption before it is lexed. */
const LOOKAHEAD = 4096;

/**
 * Lexes a block up to the first formula or note in it. Lists and tables are dear to lex twice, so
 * for them, which only one `atMargin` ends, a near one is looked for first.
 */
function uninterrupted<T extends Token>(
  source: string,
  lex: (source: string) => T | undefined,
  atMargin?: boolean,
) {
  const near = atMargin ? interruption(source.slice(0, LOOKAHEAD), source, true) : undefined;
  const token = lex(source.slice(0, near));
  const end = token && interruption(token.raw, source, atMargin);
  return end ? lex(source.slice(0, end)) : token;
}

/** Marked's rules, changed where they would misread what models write. */
export class ChatTokenizer extends Tokenizer {
  override html() {
    return undefined;
  }

  override tag() {
    return undefined;
  }

  override br(source: string): Tokens.Br | undefined {
    const raw = /^<br ?\/?>/i.exec(source)?.[0];
    return raw ? { type: 'br', raw } : super.br(source);
  }

  override def(source: string) {
    const token = super.def(source);
    const isDefinition =
      token && token.raw.length <= MAX_DEFINITION_LENGTH && ADDRESS.test(token.href);
    return isDefinition ? token : undefined;
  }

  override fences(source: string) {
    return markdownFence(source) ?? super.fences(source);
  }

  override list(source: string) {
    if (!this.rules.block.list.test(source)) return;
    return uninterrupted(source, (text) => super.list(text), true);
  }

  // A paragraph that is long enough to be folded can become neither a table's head nor a heading.
  override table(source: string) {
    const [head = '', rule = ''] = source.split('\n', 2);
    const columns = rule.match(/-+/g)?.length;
    if (!columns || columns > MAX_COLUMNS || head.length > PIECE_LENGTH) return;
    return uninterrupted(source, (text) => super.table(text), true);
  }

  override lheading(source: string) {
    if (!UNDERLINED.test(source)) return;
    const token = uninterrupted(source, (text) => super.lheading(text));
    return token && token.text.length <= PIECE_LENGTH ? token : undefined;
  }

  override paragraph(source: string) {
    return uninterrupted(source, (text) => super.paragraph(text));
  }

  override text(source: string) {
    return uninterrupted(source, (text) => super.text(text));
  }

  // In "2*3*4" the stars multiply.
  override emStrong(source: string, masked: string, before = '') {
    // Marked tries each star of a run in turn.
    const lead = before === '*' ? masked.slice(0, -source.length).slice(-3) : before;
    const multiplies = /^\*+[\d(]/.test(source) && /[\d)]\**$/.test(lead);
    return multiplies ? undefined : super.emStrong(source, masked, before);
  }

  override del(source: string, masked: string, before?: string) {
    return source.startsWith('~~') ? super.del(source, masked, before) : undefined;
  }

  // Chinese and Japanese put no space after an address, and none comes before a mark.
  override url(source: string) {
    const token = super.url(source);
    return token && super.url(token.raw.split(CJK_PUNCTUATION)[0]!.split(MARK_START)[0]!);
  }
}
