import {
  useEffect,
  useInsertionEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
  type RefObject,
} from 'react';
import type { ConversationOptions } from '../conversation/create-conversation.js';
import type { Chat } from '../conversation/handle.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { ToolSchema } from '../model/tool-schema.js';
import { defineTool, type TypedTool } from '../model/typed-tool.js';
import { Binding } from './binding.js';
import { Membership, type ChatTarget, type Offer } from './membership.js';
import { reopeningGuard } from './reopening-guard.js';
import { shownFor } from './snapshot.js';

/** What `useConversation` gives: the thread in view, and the way to the user's others. */
export type UseConversationResult = Chat;

const readOnServer = () => undefined;

/**
 * Opens a conversation for as long as the component is mounted. The result is a new object when
 * its `state`, `draft` or `threadId` changes, and its functions are always the same ones.
 *
 * @example
 * const { state, draft, send } = useConversation({ endpoint: '/v1/chat/completions' });
 */
export function useConversation(options: ConversationOptions = {}): UseConversationResult {
  const committed = useRef(options);
  const [binding] = useState(() => new Binding(() => committed.current));
  const [checkObjects] = useState(reopeningGuard);

  // Not while rendering, which may be thrown away, but before a child's effect can give a command.
  useInsertionEffect(() => {
    committed.current = options;
  });
  useEffect(() => {
    checkObjects(options);
    binding.session.update();
  });
  // Not a layout effect, which would end whenever Suspense shows a fallback.
  useEffect(() => binding.connect(), [binding]);

  const { commands, setDraft: set } = binding;
  const latest = useSyncExternalStore(commands.subscribe, binding.read, readOnServer);
  const { threadId, state, text, files } = shownFor(options, latest);
  const repository = options.repository ?? binding.session.ownRepository;
  const draft = useMemo(() => ({ text, files, set }), [text, files, set]);
  return useMemo(
    () => ({ ...commands, repository, threadId, state, draft }),
    [commands, repository, threadId, state, draft],
  );
}

/** A ref to an `<agent-chat>` or `<agent-boundary>`, the element, or what `useConversation` gives. */
export type ChatRef = RefObject<ChatTarget> | ChatTarget;

/**
 * Offers a tool for as long as the component is mounted. The latest one is always used, so it may
 * be written inline. Of two tools with one name, the chat's own counts, or else the first mounted.
 *
 * @example
 * useTool(chatRef, { name: 'zoom', parameters: z.object({ to: z.number() }), execute: ({ to }) => setZoom(to) });
 */
export function useTool<const Schema extends ToolSchema = JsonObject>(
  chat: ChatRef,
  tool: TypedTool<Schema>,
): void {
  useOffer(chat, { tool: defineTool(tool) });
}

/**
 * Adds to the context of each message that is sent while the component is mounted.
 *
 * @example
 * useChatContext(chatRef, { projectId });
 */
export function useChatContext(chat: ChatRef, context: JsonValue | undefined): void {
  useOffer(chat, { context });
}

const targetOf = (chat: ChatRef) => (chat && 'current' in chat ? chat.current : chat);

function useOffer(chat: ChatRef, offer: Offer): void {
  const committed = useRef({ chat, offer });
  const [membership] = useState(
    () =>
      new Membership(
        () => targetOf(committed.current.chat),
        () => committed.current.offer,
      ),
  );
  useInsertionEffect(() => {
    committed.current = { chat, offer };
  });
  useEffect(() => membership.connect(), [membership]);
  useEffect(() => membership.update());
}
