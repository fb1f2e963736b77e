// Stands in where `sessionStorage` is blocked, and lasts as long as the page.
const fallback = new Map<string, string | null>();

/** A value that belongs to this tab and outlives a reload. */
export class TabMemory {
  readonly #key: string;

  constructor(...parts: string[]) {
    this.#key = JSON.stringify(['threadkeep', ...parts]);
  }

  read(): string | null {
    try {
      return fallback.get(this.#key) ?? sessionStorage.getItem(this.#key);
    } catch {
      return null;
    }
  }

  write(value: string | null): void {
    fallback.delete(this.#key);
    try {
      if (value === null) sessionStorage.removeItem(this.#key);
      else sessionStorage.setItem(this.#key, value);
    } catch {
      fallback.set(this.#key, value);
    }
  }
}
