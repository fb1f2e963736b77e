import { untilAborted } from '../model/abort.js';

/** Whether a tab may listen to its server: from a round that has ended well, until sync halts. */
export class Clearance {
  #current: AbortController | undefined;
  #waiting: ((signal: AbortSignal) => void)[] = [];

  get isGranted(): boolean {
    return this.#current !== undefined;
  }

  grant(): void {
    const { signal } = (this.#current ??= new AbortController());
    for (const resolve of this.#waiting.splice(0)) resolve(signal);
  }

  revoke(): void {
    this.#current?.abort();
    this.#current = undefined;
  }

  /** Gives a signal that aborts when the clearance is revoked, or `stopped` aborts. */
  async wait(stopped: AbortSignal): Promise<AbortSignal> {
    const granted = new Promise<AbortSignal>((resolve) => {
      if (this.#current) resolve(this.#current.signal);
      else this.#waiting.push(resolve);
    });
    return AbortSignal.any([stopped, (await untilAborted(granted, stopped)) ?? stopped]);
  }
}
