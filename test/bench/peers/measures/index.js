import { first } from './first-visit.js';
import { cached, distant, keystroke, request, restore, send } from './long-threads.js';
import { scrolling, switching } from './memory.js';
import { bubble, size } from './size.js';
import { crash, storage } from './storage.js';
import { growth, paint, reply, steady } from './streaming.js';

/**
 * A measure has `run(visit, variant)`, which resolves with named figures, and the `rows` that show
 * and judge them. It may have `variants`; `subjects`, if not only Threadkeep; `others`, which run
 * only when asked for by name; `fits(subject, variant)`; `isThrottled`;
 * a `timeLimit` in seconds; and `extraSeconds` for a peer.
 */
export const MEASURES = {
  ...{ first, size, bubble, reply, steady, growth, paint },
  ...{ restore, distant, cached, keystroke, request, send },
  ...{ scrolling, switching, storage, crash },
};
