import {
  computed,
  effectScope,
  getCurrentInstance,
  markRaw,
  onActivated,
  onDeactivated,
  onMounted,
  onScopeDispose,
  shallowRef,
  toRaw,
  toValue,
  watch,
  type MaybeRefOrGetter,
} from 'vue';
import type { ConversationOptions } from '../conversation/create-conversation.js';
import type { Chat } from '../conversation/handle.js';
import { KEPT_OBJECTS } from '../conversation/renewals.js';
import { keyOf, namedThreadId } from '../conversation/settings.js';
import type { ConversationDraft } from '../conversation/types.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { ToolSchema } from '../model/tool-schema.js';
import { defineTool, type TypedTool } from '../model/typed-tool.js';
import { Binding } from './binding.js';
import { Membership, type ChatTarget, type Offer } from './membership.js';
import { shownFor, type Snapshot } from './snapshot.js';

/** What `useConversation` gives in Vue, where the draft's `text` can be assigned, as by `v-model`. */
export interface ReactiveConversation extends Chat {
  readonly draft: ConversationDraft & { text: string };
}

/**
 * Opens a conversation for as long as the component or effect scope lasts. As with props, the
 * result's properties are reactive, and a `state` that is destructured from it is not.
 *
 * @example
 * const chat = useConversation(() => ({ endpoint: '/v1/chat/completions', userId: props.userId }));
 */
export function useConversation(
  options: MaybeRefOrGetter<ConversationOptions> = {},
): ReactiveConversation {
  const current = computed(() => withRawObjects(toValue(options)));
  const binding = new Binding(() => current.value);
  const latest = shallowRef<Snapshot>();

  whileInPage(() => {
    const show = () => (latest.value = binding.read());
    onScopeDispose(binding.commands.subscribe(show));
    watch(
      () => [namedThreadId(current.value), ...keyOf(current.value, 'prepare')],
      () => binding.session.update(),
      { immediate: true },
    );
    onScopeDispose(binding.connect());
    // A command may have opened the thread already.
    show();
  });

  // Each apart, so that a key redraws no transcript and a token no composer.
  const shown = computed(() => shownFor(current.value, latest.value));
  const part = <K extends keyof Snapshot>(name: K) => computed(() => shown.value[name]);
  const [threadId, state] = [part('threadId'), part('state')];
  const [text, files] = [part('text'), part('files')];
  const draft = markRaw({
    get text() {
      return text.value;
    },
    set text(value) {
      binding.setDraft(value);
    },
    get files() {
      return files.value;
    },
    set: binding.setDraft,
  });
  return markRaw({
    ...binding.commands,
    draft,
    get threadId() {
      return threadId.value;
    },
    get state() {
      return state.value;
    },
    get repository() {
      return binding.session.repository;
    },
  });
}

/** A ref to an `<agent-chat>` or `<agent-boundary>`, the element, or what `useConversation` gives. */
export type ChatRef = MaybeRefOrGetter<ChatTarget>;

/**
 * Offers a tool for as long as the component is in the page. A ref or a getter is followed.
 *
 * @example
 * useTool(chatRef, { name: 'zoom', parameters: z.object({ to: z.number() }), execute: ({ to }) => (zoom.value = to) });
 */
export function useTool<const Schema extends ToolSchema = JsonObject>(
  chat: ChatRef,
  tool: MaybeRefOrGetter<TypedTool<Schema>>,
): void {
  useOffer(chat, () => {
    const given = defineTool(toValue(tool));
    // A proxy cannot cross to the worker.
    const [parameters, responseSchema] = [toRaw(given.parameters), toRaw(given.responseSchema)];
    return { tool: { ...given, parameters, responseSchema } };
  });
}

/**
 * Adds to the context of each message that is sent while the component is in the page.
 *
 * @example
 * useChatContext(chatRef, () => ({ projectId: props.id }));
 */
export function useChatContext(
  chat: ChatRef,
  context: MaybeRefOrGetter<JsonValue | undefined>,
): void {
  useOffer(chat, () => ({ context: toValue(context) }));
}

function useOffer(chat: ChatRef, offer: () => Offer): void {
  const isActive = shallowRef(true);
  // A page that `<KeepAlive>` has put away stays mounted, but is not where the visitor is.
  if (getCurrentInstance()) {
    onActivated(() => (isActive.value = true));
    onDeactivated(() => (isActive.value = false));
  }
  const current = () => (isActive.value ? offer() : {});
  const membership = new Membership(() => toValue(chat), current);
  whileInPage(() => {
    onScopeDispose(membership.connect());
    watch([() => toValue(chat), current], () => membership.update());
  });
}

/** A `ref` wraps all that it holds in proxies, through which a class cannot reach private fields. */
function withRawObjects(options: ConversationOptions): ConversationOptions {
  const names = [...KEPT_OBJECTS, 'client'] as const;
  return { ...options, ...Object.fromEntries(names.map((name) => [name, toRaw(options[name])])) };
}

/** Runs `start` in the caller's scope: never on a server, and not before hydration has ended. */
function whileInPage(start: () => void): void {
  const scope = effectScope();
  const run = () => scope.active && scope.run(start);
  if (getCurrentInstance()?.isMounted === false) onMounted(run);
  else if (typeof document !== 'undefined') run();
}
