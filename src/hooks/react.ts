import {
  useEffect,
  useInsertionEffect,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from 'react';
import type { ConversationOptions } from '../conversation/create-conversation.js';
import type { Chat } from '../conversation/handle.js';
import { Binding } from './binding.js';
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
