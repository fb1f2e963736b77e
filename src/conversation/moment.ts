// What is true of the page when the visitor sends. The message may leave much later.
import type { Circumstances } from '../model/circumstances.js';
import { defined } from '../model/defined.js';
import type { MaybePromise } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { readContext } from './additions.js';
import { checkControls } from './controls.js';
import { checked } from './host-input.js';
import type { OpenThread } from './open-thread.js';
import type { Settings } from './settings.js';
import type { SendOptions } from './types.js';

export interface Moment extends Circumstances {
  readonly address: string | undefined;
}

export function readMoment(settings: Settings, given: SendOptions): MaybePromise<Moment> {
  // The message would go without the options that the host meant it to have.
  checkControls(settings.controls);
  const { context = readContext(settings.context), options } = given;
  const address = globalThis.location?.href;
  if (context === undefined && options === undefined) return { address };
  return checked({ context, options }, ({ checkedCircumstances }, circumstances) => ({
    ...checkedCircumstances(circumstances),
    address,
  }));
}

/**
 * The question as it is stored. The controls are read only now, after every choice made before.
 *
 * @param waits It is to be queued, and so may leave from a page that has tools.
 */
export function withMoment(
  { workspace, viewer, threadId }: OpenThread,
  message: ChatMessage,
  { context, options, address }: Moment,
  waits: boolean,
): ChatMessage {
  const { state, setup } = viewer.view;
  const needsPlace = waits || setup.tools?.some(({ isTied }) => isTied);
  return defined({
    ...message,
    context,
    options: (state.options ?? options) && { ...state.options, ...options },
    place: needsPlace ? workspace.whereabouts.placeOf(threadId, address) : undefined,
  });
}
