const START = Date.UTC(2026, 0, 1);

/** Replaces this frame's time, randomness and connection, so that a seed decides everything. */
export class Surroundings {
  now = 0;
  /** How far the wall clock has been set back. */
  setBack = 0;
  #timers = new Set<{ call; period: number; due: number }>();

  constructor(random) {
    const cancel = (timer) => this.#timers.delete(timer);
    Object.assign(globalThis, {
      setTimeout: (call, delay, ...args) => this.#start(() => call(...args), delay),
      setInterval: (call, delay) => this.#start(call, delay, delay),
      clearTimeout: cancel,
      clearInterval: cancel,
    });
    Date.now = () => START + this.now - this.setBack;
    performance.now = () => this.now;
    performance.getEntriesByType = () => [{ type: 'reload' }];
    AbortSignal.timeout = (delay) => {
      const controller = new AbortController();
      this.#start(() => controller.abort(new DOMException('', 'TimeoutError')), delay);
      return controller.signal;
    };
    crypto.getRandomValues = (bytes) => (bytes.set(bytes.map(() => random.below(256))), bytes);
    const items = new Map();
    define(globalThis, 'sessionStorage', {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, value) => items.set(key, value),
      removeItem: (key) => items.delete(key),
    });
    define(navigator, 'onLine', true);
  }

  setOnline(isOnline) {
    if (isOnline === navigator.onLine) return;
    define(navigator, 'onLine', isOnline);
    dispatchEvent(new Event(isOnline ? 'online' : 'offline'));
  }

  /** The address that a message is given, if it is sent now. */
  actAt(href) {
    globalThis.acting = { href };
  }

  /** Fires the first timer that is due by `limit`, moving time up to it. Says whether one was. */
  fire(limit) {
    let first;
    for (const timer of this.#timers.values()) {
      if (timer.due <= limit && !(first?.due <= timer.due)) first = timer;
    }
    if (!first) return false;
    this.now = Math.max(this.now, first.due);
    if (first.period) first.due = this.now + first.period;
    else this.#timers.delete(first);
    first.call();
    return true;
  }

  #start(call, delay = 0, period = 0) {
    const timer = { call, period, due: this.now + Math.ceil(delay), unref: () => timer };
    this.#timers.add(timer);
    return timer;
  }
}

function define(target, name, value) {
  Object.defineProperty(target, name, { value, configurable: true });
}
