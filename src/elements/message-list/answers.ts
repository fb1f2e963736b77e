import type { OpenConversation, Draft } from '../../core.js';
import type { ApprovalRequestContent } from '../../model/content.js';
import type { Entries } from '../../schema/fields.js';
import { LiveForm } from '../questions/live-form.js';
import type { TurnContext } from '../transcript/options.js';
import { decisionOn } from '../transcript/tool-view.js';
import { EarlierRuns } from './earlier-runs.js';

interface Answering {
  readonly draft: Draft;
  form?: LiveForm;
  /** What the form or the field shows. */
  text: string;
}

const keyOf = ({ approvalId }: ApprovalRequestContent, { view }: TurnContext) =>
  JSON.stringify([view.turn.id, approvalId]);

/** What the visitor is entering in answer to one conversation's requests, until each is settled. */
export class Answers {
  readonly #conversation: OpenConversation;
  readonly #redraw: () => void;
  /** By turn and request. */
  readonly #all = new Map<string, Answering>();
  /** The answers that were given here, by turn and request. Another tab's may have come first. */
  readonly #given = new Map<string, string[]>();
  readonly #earlierRuns: EarlierRuns;

  constructor(conversation: OpenConversation, redraw: () => void) {
    this.#conversation = conversation;
    this.#redraw = redraw;
    this.#earlierRuns = new EarlierRuns(conversation, redraw);
    // A draft also changes when it has been read from storage, or in another tab.
    conversation.subscribe(() => this.#all.forEach((each) => this.#show(each)), 'draft');
  }

  renderForm(request: ApprovalRequestContent, context: TurnContext): unknown {
    const { locale } = context.options;
    const { approvalId } = request;
    const answering = this.#find(request, context);
    const isNew = !answering.form;
    answering.form ??= new LiveForm(request, {
      respond: (answer) => {
        this.note(request, context, 'approved');
        return this.#conversation.respond(approvalId, answer);
      },
      decline: () => {
        this.note(request, context, 'rejected');
        return this.#conversation.reject(approvalId);
      },
      onInput: (entries) => answering.draft.set((answering.text = JSON.stringify(entries))),
      onChange: this.#redraw,
    });
    if (isNew && answering.text) answering.form.fill(JSON.parse(answering.text) as Entries);
    return answering.form.render(locale, context.view.open);
  }

  /** The reason that would go with a rejection. */
  reasonFor(request: ApprovalRequestContent, context: TurnContext) {
    const answering = this.#find(request, context);
    return {
      get: () => answering.text,
      set: (text: string) => answering.draft.set((answering.text = text)),
    };
  }

  note(request: ApprovalRequestContent, context: TurnContext, given: string): void {
    const key = keyOf(request, context);
    this.#given.set(key, [...(this.#given.get(key) ?? []), given]);
  }

  cautionFor(request: ApprovalRequestContent, context: TurnContext) {
    const decision = decisionOn(request, context);
    if (decision === 'pending') return this.#earlierRuns.of(request, context);
    // Two devices that were apart have each carried out their own answer, in two versions.
    if (decision === 'rejected' && (context.next?.versions.length ?? 0) > 1)
      return this.#earlierRuns.of(request, context);
    const given = this.#given.get(keyOf(request, context));
    const isDecided = decision === 'approved' || decision === 'rejected';
    return isDecided && given && !given.includes(decision) ? 'answeredElsewhere' : undefined;
  }

  #find(request: ApprovalRequestContent, context: TurnContext): Answering {
    const key = keyOf(request, context);
    let answering = this.#all.get(key);
    if (!answering) {
      const draft = this.#conversation.drafts.answerOf(context.view.turn.id, request.approvalId);
      answering = { draft, text: draft.text };
      this.#all.set(key, answering);
    }
    return answering;
  }

  #show(answering: Answering): void {
    const { text } = answering.draft;
    if (!text || text === answering.text) return;
    answering.text = text;
    if (answering.form) answering.form.fill(JSON.parse(text) as Entries);
    else this.#redraw();
  }
}
