import { keepAttributes, keepElements } from '../shared/morph.js';

const OWN_ATTRIBUTES = ['open', 'status', 'mode', 'sync', 'data-open-reflected'];

/** Keeps what the visitor or the chat has set, and the views that the host's renderers drew. */
export function outlastMorphs(chat: HTMLElement): void {
  keepAttributes(chat, (name) => OWN_ATTRIBUTES.includes(name));
  keepElements(
    chat,
    ({ assignedSlot }) => assignedSlot?.parentElement?.localName === 'message-list',
  );
}
