// The types of `threadkeep/vue`: its exports, and the elements as Vue's templates see them.
import type { LitElement } from 'lit';
import type { HTMLAttributes, PublicProps } from 'vue';
import '../dist/lib/entries/vue.js';

export * from '../dist/lib/entries/vue.js';

type Tag =
  | 'agent-boundary'
  | 'agent-chat'
  | 'agent-form-boundary'
  | 'form-message-input'
  | 'markdown-text'
  | 'message-input'
  | 'message-list'
  | 'thread-list';

type Events = GlobalEventHandlersEventMap;

interface Listeners {
  onThreadkeepSend?: (event: Events['threadkeep-send']) => void;
  onThreadkeepRestore?: (event: Events['threadkeep-restore']) => void;
  onThreadkeepTurnEnd?: (event: Events['threadkeep-turn-end']) => void;
  onThreadkeepError?: (event: Events['threadkeep-error']) => void;
  onThreadkeepFeedback?: (event: Events['threadkeep-feedback']) => void;
  onThreadkeepMessage?: (event: Events['threadkeep-message']) => void;
  onThreadkeepInputRequest?: (event: Events['threadkeep-input-request']) => void;
  onThreadkeepState?: (event: Events['threadkeep-state']) => void;
  onThreadkeepData?: (event: Events['threadkeep-data']) => void;
  onThreadkeepSelect?: (event: Events['threadkeep-select']) => void;
  onThreadkeepToggle?: (event: Events['threadkeep-toggle']) => void;
  onThreadkeepSync?: (event: Events['threadkeep-sync']) => void;
  onThreadkeepThreadChange?: (event: Events['threadkeep-thread-change']) => void;
}

type Properties<Element> = Partial<Omit<Element, keyof LitElement>>;

type InTemplate<Element> = new () => Element & {
  $props: Properties<Element> &
    Listeners &
    Omit<HTMLAttributes, keyof Properties<Element>> &
    PublicProps;
};

type Elements = { [Name in Tag]: InTemplate<HTMLElementTagNameMap[Name]> };

declare module 'vue' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- It merges with Vue's own.
  interface GlobalComponents extends Elements {}
}
