/** Some functions that are all called with each piece of news. */
export class Listeners<News = void> {
  readonly #all = new Set<(news: News) => void>();

  /** Returns the function that stops listening. So does `signal`, when it aborts. */
  readonly add = (listener: (news: News) => void, signal?: AbortSignal): (() => void) => {
    const remove = () => void this.#all.delete(listener);
    if (!signal?.aborted) this.#all.add(listener);
    signal?.addEventListener('abort', remove);
    return remove;
  };

  readonly tell = (news: News): void => {
    // A listener may add or remove another.
    for (const listener of [...this.#all]) listener(news);
  };
}
