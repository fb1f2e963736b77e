// All that the list needs beyond text. It loads late, as one module.
import { css } from 'lit';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { fill, type Locale } from '../localize/locale.js';
import { questionStyles } from '../questions/question.styles.js';
import { styles as blockStyles } from '../transcript/blocks.js';
import { editedFileStyles } from './edited-files.js';
import { followUpStyles } from './follow-ups.js';
import { pagerStyles } from './pager.js';
import { printerStyles } from './printer.js';
import { quoteOfferStyles } from './quote-offer.js';
import { typingStyles } from './typing.js';

export * from '../transcript/blocks.js';
export { EditedFiles } from './edited-files.js';
export { HostViews } from './host-views.js';
export { Pager } from './pager.js';
export { Printer } from './printer.js';
export { ProseViews } from './prose-views.js';
export { QuoteOffer } from './quote-offer.js';
export { Reader } from './read-aloud.js';
export { renderTyping } from './typing.js';

export const styles = css`
  ${blockStyles}
  ${typingStyles}
  ${pagerStyles}
  ${printerStyles}
  ${questionStyles}
  ${followUpStyles}
  ${editedFileStyles}
  ${quoteOfferStyles}
`;

export function describeWait(until: number, locale: Locale): string {
  const time = new Date(until).toLocaleTimeString(locale.lang);
  return fill(locale.words(BLOCK_STRINGS).waiting, { time });
}
