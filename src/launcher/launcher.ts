// Draws the launcher of each closed `<agent-chat>`, and loads the kit only once it is wanted.
import { DEFAULT_AGENT_ID, DEFAULT_USER_ID } from '../model/thread.js';
import { TabMemory } from '../model/tab-memory.js';
import { answerEarlyCalls, type EarlyChat } from './early-calls.js';
import { StandIn } from './stand-in.js';
import { hasWork, watchForWork } from './work.js';

/** Any of these on the page needs the kit at once. */
const OTHER_TAGS =
  'agent-boundary,agent-form-boundary,message-input,form-message-input,markdown-text';

/**
 * @param importKit Defines the elements. `failures` counts the tries that have failed so far.
 * @returns The function that loads the kit at once.
 */
export function startLauncher(importKit: (failures: number) => Promise<unknown>) {
  const standIns = new WeakMap<Element, StandIn>();
  let loading: Promise<void> | undefined;
  let failures = 0;

  const load = () =>
    (loading ??= importKit(failures).then(
      () => lifetime.abort(),
      (error: unknown) => {
        failures++;
        loading = undefined;
        throw error;
      },
    ));
  // Nobody is waiting for these, and a press on the launcher tries again.
  const loadQuietly = () => void load().catch(console.error);

  function review(): void {
    if (document.querySelector(OTHER_TAGS)) loadQuietly();
    for (const chat of chats()) {
      if (standIns.has(chat)) continue;
      answerEarlyCalls(chat, load, () => void consider(chat));
      standIns.set(chat, new StandIn(chat, load));
      const settings = new MutationObserver(() => void consider(chat));
      settings.observe(chat, { attributes: true });
      lifetime.signal.addEventListener('abort', () => settings.disconnect());
      void consider(chat);
    }
  }

  async function consider(chat: EarlyChat): Promise<void> {
    const setting = (name: 'layout' | 'userId' | 'agentId', attribute: string) =>
      chat[name] ?? chat.getAttribute(attribute);
    const agentId = setting('agentId', 'agent-id');
    const userId = setting('userId', 'user-id') || DEFAULT_USER_ID;
    const isFloating = ['bubble', 'drawer'].includes(setting('layout', 'layout') ?? '');
    const isOpen = chat.open || new TabMemory('open', agentId ?? '').read();
    standIns.get(chat)?.show(isFloating);
    if (isFloating && isOpen) await standIns.get(chat)?.load();
    else if (!isFloating || (await hasWork(userId, agentId || DEFAULT_AGENT_ID))) loadQuietly();
  }

  const lifetime = new AbortController();
  if (globalThis.document && !customElements.get('agent-chat')) {
    const page = new MutationObserver(review);
    page.observe(document, { childList: true, subtree: true });
    lifetime.signal.addEventListener('abort', () => page.disconnect());
    watchForWork(() => chats().forEach((chat) => void consider(chat)), lifetime.signal);
    review();
  }
  return load;
}

const chats = () => [...document.querySelectorAll<EarlyChat>('agent-chat:not(:defined)')];
