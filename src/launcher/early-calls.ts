import type { AgentChat } from '../elements/agent-chat/agent-chat.js';

/** An `<agent-chat>` whose class has yet to load. */
export type EarlyChat = HTMLElement &
  Partial<Pick<AgentChat, 'open' | 'layout' | 'userId' | 'agentId'>>;

type Methods = Record<string, (...given: unknown[]) => unknown>;

const METHODS = [
  'send',
  'stop',
  'retry',
  'approve',
  'reject',
  'respond',
  'appendMessages',
  'openThread',
  'newThread',
  'syncNow',
  'appendUserMessage',
  'appendUpdate',
  'completeTurn',
  'getUpdates',
  'getMessageHistory',
] satisfies (keyof AgentChat)[];

/**
 * Lets a page use a chat before the kit has loaded. These members are on a prototype of their own,
 * which the browser replaces with the real one when it upgrades the element.
 *
 * @param onSet Called when the page sets a property that decides whether the kit is needed.
 */
export function answerEarlyCalls(chat: EarlyChat, load: () => Promise<void>, onSet: () => void) {
  const later =
    (owner: () => unknown, name: string) =>
    async (...given: unknown[]) => {
      await load();
      customElements.upgrade(chat);
      return (owner() as Methods)[name]!(...given);
    };
  // Lit takes over an element's own properties as it upgrades it.
  const keep = (name: string, value: unknown) =>
    Object.defineProperty(chat, name, {
      get: () => value,
      set: (next) => (keep(name, next), onSet()),
      configurable: true,
    });
  const watched = (name: string) => ({ set: (value: unknown) => (keep(name, value), onSet()) });
  const repository = new Proxy(
    {},
    // Without `then`, it is not taken for a promise.
    {
      get: (_, name: string) =>
        name === 'then' ? undefined : later(() => (chat as AgentChat).repository, name),
    },
  );
  // An addition is no reason to load the kit.
  const useLater: AgentChat['use'] = (addition) => {
    let isRemoved = false;
    let remove: (() => void) | undefined;
    void customElements.whenDefined('agent-chat').then(() => {
      customElements.upgrade(chat);
      if (!isRemoved) remove = (chat as AgentChat).use(addition);
    });
    return () => ((isRemoved = true), remove?.());
  };
  const prototype = Object.create(HTMLElement.prototype, {
    ...Object.fromEntries(
      METHODS.map((name) => [name, { value: later(() => chat, name), writable: true }]),
    ),
    ...Object.fromEntries(['layout', 'userId', 'agentId'].map((name) => [name, watched(name)])),
    use: { value: useLater, writable: true },
    open: {
      get: () => chat.hasAttribute('open'),
      set: (isOpen) => chat.toggleAttribute('open', Boolean(isOpen)),
    },
    repository: {
      get: () => repository,
      // Only the kit can look into another repository for work.
      set(own) {
        if (own === repository) return;
        keep('repository', own);
        load().catch(console.error);
      },
    },
  }) as object;
  Object.setPrototypeOf(chat, prototype);
  // What was set before this script ran hides those members, and has to be set through them.
  for (const name of ['open', 'layout', 'userId', 'agentId', 'repository']) {
    if (!Object.hasOwn(chat, name)) continue;
    const value: unknown = Reflect.get(chat, name);
    Reflect.deleteProperty(chat, name);
    Reflect.set(chat, name, value);
  }
}
