import { HttpError } from '../http.js';

/** The handler routes by these alone, so it can be mounted under any path. */
const PARAMETERS = [
  'thread',
  'new',
  'until',
  'turn',
  'file',
  'follow',
  'snapshot',
  'answering',
  'styles',
] as const;

type Parameter = (typeof PARAMETERS)[number];

const ID = /^\P{C}{1,200}$/u;

export function checkId(id: string): string {
  if (ID.test(id)) return id;
  throw new HttpError(400, 'invalid', 'An id has 1 to 200 printable characters.');
}

/** The query of a request, and the links that lead on from it. */
export class Address {
  readonly #query: URLSearchParams;

  constructor({ url }: Request) {
    this.#query = new URL(url).searchParams;
  }

  has(name: Parameter): boolean {
    return this.#query.has(name);
  }

  get(name: Parameter): string | undefined {
    const value = this.#query.get(name);
    return value === null ? undefined : checkId(value);
  }

  /** The message that a request for a snapshot asks about, if it does. */
  get soughtId(): string | undefined {
    return this.#query.get('snapshot') ? this.get('snapshot') : undefined;
  }

  /** Whether the request is from script that shows this turn's question and all before it. */
  isAnswering(turnId: string): boolean {
    return this.#query.get('answering') === turnId;
  }

  /** Relative, as a router or a proxy may have rewritten the path. It keeps the host's parameters. */
  link(parameters: Partial<Record<Parameter, string>>): string {
    const query = new URLSearchParams(this.#query);
    for (const name of PARAMETERS) query.delete(name);
    for (const [name, value] of Object.entries(parameters)) query.set(name, value);
    return `?${query}`;
  }
}
