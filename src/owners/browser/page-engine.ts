// The code that runs turns in the page, or builds their requests there.
import { Engine } from '../../agent/engine.js';

export { explainMode } from './explain-mode.js';
export { withReviewedRequest } from './review.js';

/** One for the page, so that a run outlives the element that began it. */
export const engine = new Engine();
