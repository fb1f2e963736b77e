import { html } from 'lit';
import type { TurnView } from '../../core.js';
import type { ChatMessage } from '../../model/message.js';
import { iconButton } from '../shared/icons.js';

/** The answer that an action is for. */
export interface ActionContext {
  readonly threadId: string;
  /** The answer's last turn. */
  readonly turnId: string;
  /** Every message of the answer, with the ids and metadata that its backend gave it. */
  readonly messages: readonly ChatMessage[];
}

/** A button of the host's, under each answer. */
export interface MessageAction {
  readonly label: string;
  /** The `d` of an SVG path, stroked on a 24 by 24 grid. Without it, the label is shown. */
  readonly icon?: string;
  /** Whether an answer has the button. By default, all do. */
  when?(context: ActionContext): boolean;
  run(context: ActionContext): unknown;
}

export function renderActions(
  actions: readonly MessageAction[],
  answer: readonly TurnView[],
  threadId: string,
) {
  const messages = answer.flatMap(({ turn }) => turn.output);
  const context = { threadId, turnId: answer.at(-1)?.turn.id ?? '', messages };
  const isShown = (action: MessageAction) => {
    try {
      return action.when?.(context) ?? true;
    } catch (error) {
      // One faulty action must not take the transcript with it.
      reportError(error);
      return false;
    }
  };
  return actions.filter(isShown).map((action) => {
    const run = () => action.run(context);
    return action.icon
      ? iconButton(action.icon, action.label, run, { name: 'action' })
      : html`<button type="button" class="button action" part="button action" @click=${run}>
          ${action.label}
        </button>`;
  });
}
