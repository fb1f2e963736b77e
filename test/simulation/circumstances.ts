import { contentsOf, textOf } from '../../src/model/content.js';
import { numberOf, unmasked } from './ledger.js';

const told = (value) => unmasked(JSON.stringify(value ?? null));

/**
 * The part of the model that knows what each question was sent with, and where. Each tool adds its
 * call's id to the shared state, so a state shows which branch it has come from.
 */
export class Circumstances {
  /** Requests and tool runs that came after their tab's context, page or options had changed. */
  afterChange = 0;
  /** Tool runs that the visitor allowed on another page. */
  confirmed = 0;
  #ledger;

  constructor(ledger) {
    this.#ledger = ledger;
  }

  /** Gives what the calls of the request's reply are to be checked against. */
  requested({ turnId, messages, context, options, model, body, state }) {
    const question = this.#ledger.questions[numberOf(messages.findLast(isQuestion) ?? NONE)];
    const { model: chosen, ...fields } = question?.options ?? {};
    if (question) {
      const sent = [context, options, model, body ?? {}];
      this.#checkSame(turnId, sent, [question.context, question.options, chosen, fields], question);
    }
    const results = contentsOf(messages, 'tool-result');
    const done = results.filter(({ result }) => /^§/.test(result)).map(({ callId }) => callId);
    // A call whose result went with a page is not in the history, but the reply that made it is.
    const said = textOf(messages);
    const made = [...this.#ledger.replies.values()].flatMap(({ number, calls }) =>
      said.includes(`§r${number} `) ? calls : [],
    );
    this.#checkState(turnId, state, done, made);
    return { question, marks: Object.keys(state ?? {}) };
  }

  ranTool({ address }, { callId, context, getState }, { asked, batch, isApproved }) {
    const { question, marks } = asked;
    this.#checkState(callId, getState(), marks, [...marks, ...batch]);
    if (!question) return;
    this.#checkSame(callId, context, question.context, question);
    if (address === question.address) return;
    this.confirmed++;
    const detail = `${callId} was asked at ${question.address} and ran at ${address}`;
    this.#ledger.check(isApproved, 'in place', detail);
  }

  #checkSame(id, given, wanted, question) {
    const detail = `${id} has ${told(given)} for ${told(wanted)}`;
    this.#ledger.check(told(given) === told(wanted), 'as asked', detail);
    if (question.tab.changes > question.changes) this.afterChange++;
  }

  #checkState(id, state, least, most) {
    const marks = Object.keys(state ?? {});
    // A turn that is too large to sync takes its calls out of the history, but not out of the state.
    const hasGap = this.#ledger.questions.some(({ isTooLarge }) => isTooLarge);
    const isOwn = hasGap || marks.every((mark) => most.includes(mark));
    const isWhole = least.every((mark) => marks.includes(mark));
    this.#ledger.check(isOwn && isWhole, 'own state', `${id} has [${marks}] after [${least}]`);
  }
}

const NONE = { contents: [] };

const isQuestion = ({ role }) => role === 'user';
