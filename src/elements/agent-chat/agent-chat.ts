import { css, type PropertyDeclarations } from 'lit';
import type { MakeTitle } from '../../core.js';
import { AgentBoundary } from '../agent-boundary/agent-boundary.js';
import type { Artifacts } from '../artifacts/artifact.js';
import type { Trigger } from '../message-input/triggers.js';
import type { FollowUpSource } from '../message-list/follow-ups.js';
import type { MessageAction } from '../message-list/message-actions.js';
import type { Renderers } from '../message-list/renderers.js';
import { themeStyles } from '../shared/theme.styles.js';
import { styles } from './agent-chat.styles.js';
import { ChatView } from './view.js';

const hostStyles = css`
  :host {
    height: 100%;
    contain: strict;
    contain-intrinsic-size: 60em calc(100dvh - 16px);
    min-width: 0;
  }

  :host([layout='bubble']),
  :host([layout='drawer']) {
    display: contents;
  }
`;

/**
 * The whole chat in one tag: a boundary with a header, threads, messages and a composer.
 *
 * @tag agent-chat
 * @slot welcome - Replaces the greeting of an empty thread.
 * @slot heading - Replaces the heading's text.
 * @slot header-actions - The host's own buttons, in the header.
 * @slot actions - The host's own controls, in the row under the text.
 * @slot footer - Small print under the composer.
 * @slot launcher - Replaces the launcher's icon.
 * @fires {CustomEvent<ToggleDetail>} threadkeep-toggle - A bubble or drawer has opened or closed.
 * @fires {CustomEvent<ThreadSelectDetail>} threadkeep-select - The visitor has chosen a thread, a search result or New chat in the list.
 *
 * @csspart base - The wrapper that has the font.
 * @csspart launcher - The button that opens a bubble or drawer.
 * @csspart unread - The mark for a thread with something unseen, on the launcher and on the threads' button.
 * @csspart panel - The box round everything but the launcher.
 * @csspart header - The top row.
 * @csspart heading - The header's text.
 * @csspart sync - The header's sign of how syncing stands. It is a button while sync is not well.
 * @csspart sync-note - Says why sync is not well, once that button is pressed.
 * @csspart threads-toggle - The button that shows and hides the threads.
 * @csspart new - The header's New chat button.
 * @csspart close - The buttons that close the panel and the threads.
 * @csspart storage-note - Says that the chat cannot be saved.
 * @csspart artifact - The panel that shows an artifact.
 * @csspart artifact-header - Its top row.
 * @csspart artifact-text - Its Markdown or code.
 * @csspart welcome - The greeting and the suggestions.
 * @csspart suggestion - One suggestion.
 * @csspart threads - The `<thread-list>`.
 * @csspart messages - The `<message-list>`.
 * @csspart input - The `<message-input>`.
 * @csspart button - Every button with text and a border.
 * @csspart icon-button - Every button with only an icon.
 * @csspart new-thread - The New chat button.
 * @csspart search - The search field.
 * @csspart group - The name of a group of threads, such as Today.
 * @csspart thread - The button that opens a thread.
 * @csspart current-thread - The same, for the thread in view.
 * @csspart thread-sign - Says that a thread is unread, answering, waiting for an answer, queued or failed.
 * @csspart hit - A search result.
 * @csspart menu - A menu, or the question before deleting.
 * @csspart transfer - The button that opens the export and import menu.
 * @csspart report - Progress, an outcome or an error.
 * @csspart scroller - The box that scrolls.
 * @csspart turn - A question with its answer, or one step of a tool loop.
 * @csspart message - Every message.
 * @csspart question - A message of the visitor's.
 * @csspart answer - A message of the assistant's or another author's.
 * @csspart question-text - A question's bubble.
 * @csspart answer-text - An answer's Markdown.
 * @csspart author - The name above a message that has an author.
 * @csspart avatar - An author's picture.
 * @csspart typing - The sign that a reply is on its way, or that a person is typing.
 * @csspart notice - Says why a reply ended, or what is wrong.
 * @csspart queued - A message that waits for the network.
 * @csspart work - Reasoning, steps and calls in a row, folded into one line.
 * @csspart work-summary - That line.
 * @csspart timeline - The list that it opens into.
 * @csspart work-step - One row of a timeline.
 * @csspart subagent - A sub-agent's row.
 * @csspart subagent-text - A sub-agent's own words.
 * @csspart failure - A step that failed, below a closed timeline.
 * @csspart needs-page - The calls that wait for a page with their tool.
 * @csspart plan - A plan's checklist.
 * @csspart plan-item - One of its items.
 * @csspart reasoning - The model's reasoning, collapsed.
 * @csspart tool - A tool call.
 * @csspart approval - A request for approval, or its outcome.
 * @csspart values - A call's arguments, or an answer, as labelled values.
 * @csspart reason - The field for why a call is rejected.
 * @csspart form - A question that waits for its answer.
 * @csspart field - One of its fields.
 * @csspart problem - Says why an answer does not fit.
 * @csspart respond - Its Submit button.
 * @csspart follow-up - A message that is offered under the last answer.
 * @csspart action - One of the host's `messageActions`.
 * @csspart citation - A source's number in a sentence.
 * @csspart citation-card - Its title, site and passage.
 * @csspart sources - The list of an answer's sources.
 * @csspart image - An image.
 * @csspart file - Any other file.
 * @csspart editor - The form for editing a question.
 * @csspart actions - The row of buttons under a message.
 * @csspart usage - An answer's token count, with `show-usage`.
 * @csspart version - Which version of an answer is shown.
 * @csspart retry - The Retry button.
 * @csspart newest - The button that shows newer messages in another version.
 * @csspart approve - The Approve button.
 * @csspart allow - The button that allows a tool for the rest of the chat.
 * @csspart memory - Says what the model no longer has.
 * @csspart memory-start - The line where the model's memory begins.
 * @csspart reject - The Reject button.
 * @csspart step - The buttons that step between versions.
 * @csspart jump - The jump-to-latest button.
 * @csspart link - A link in an answer.
 * @csspart table - A table in an answer.
 * @csspart code-block - A block of code with its header.
 * @csspart code-header - The row above a block of code.
 * @csspart code-copy - The button that copies code.
 * @csspart code - The code itself.
 * @csspart load-image - The button that loads a remote image.
 * @csspart composer - The box round the text, files and buttons.
 * @csspart textarea - The text field.
 * @csspart controls - The row under the text, with the `controls` and the `actions` slot.
 * @csspart control - Each of the `controls`.
 * @csspart picker - One that has choices, with its label.
 * @csspart select - A picker's `<select>`.
 * @csspart switch - One that is on or off.
 * @csspart checked - A switch that is on.
 * @csspart triggers - The list that a trigger opens.
 * @csspart trigger-item - One of its choices.
 * @csspart attachment - A file that is about to be sent.
 * @csspart quotation - A passage that a message asks about.
 * @csspart quote - The button that offers to ask about selected text.
 * @csspart progress - How far a file's upload has come.
 * @csspart refusal - Says why a message or a file was refused.
 * @csspart attach - The button that picks files.
 * @csspart dictate - The microphone button.
 * @csspart send - The Send button.
 * @csspart stop - The same button during a reply.
 *
 * @cssprop --threadkeep-accent - The launcher, primary buttons, links and focus rings.
 * @cssprop --threadkeep-on-accent - Text on the accent colour.
 * @cssprop --threadkeep-text - Text. Borders and fills are mixed from it and the surface.
 * @cssprop --threadkeep-surface - The background.
 * @cssprop --threadkeep-danger - Errors, and the unread mark.
 * @cssprop [--threadkeep-radius=12px] - How round corners are.
 * @cssprop --threadkeep-font - The font family.
 * @cssprop [--threadkeep-font-size=medium] - The size that all else scales with.
 * @cssprop --threadkeep-mono - The font family of code.
 * @cssprop [--threadkeep-width=48em] - The widest that the conversation gets.
 * @cssprop [--threadkeep-sidebar-width=17em] - The width of the threads.
 * @cssprop --threadkeep-panel-width - The width of a bubble (25em) or drawer (28em).
 * @cssprop [--threadkeep-offset=1.25em] - How far the launcher is from the window's edges.
 * @cssprop [--threadkeep-z-index=1000] - The layer of a bubble or drawer.
 */
export class AgentChat extends AgentBoundary {
  static override styles = [...AgentBoundary.styles, themeStyles, hostStyles, styles];

  static override properties: PropertyDeclarations = {
    layout: { reflect: true },
    open: { type: Boolean, reflect: true },
    heading: {},
    suggestions: { type: Array },
    placeholder: {},
    disabled: { type: Boolean },
    allowAttachments: { type: Boolean, attribute: 'allow-attachments' },
    accept: {},
    maxFileSize: { type: Number, attribute: 'max-file-size' },
    sendOnEnter: { type: Boolean, attribute: 'send-on-enter' },
    dictation: { type: Boolean },
    readAloud: { type: Boolean, attribute: 'read-aloud' },
    showUsage: { type: Boolean, attribute: 'show-usage' },
    imageOrigins: { attribute: 'image-origins' },
    renderers: { attribute: false },
    messageActions: { attribute: false },
    followUps: { attribute: false },
    triggers: { attribute: false },
    makeTitle: { attribute: false },
    artifacts: { attribute: false },
  };

  /** In the flow of the page (the default), or behind a launcher as a bubble or a drawer. */
  layout?: 'page' | 'bubble' | 'drawer';

  /** Whether a bubble or drawer is open. One that was open stays so on the tab's next page. */
  open = false;

  /** The header's text. "Assistant" by default, in the page's language. */
  heading?: string;

  /** Questions that an empty thread offers to send. The attribute is a JSON array. */
  suggestions?: readonly string[];

  /** Shown while the composer has no text. */
  placeholder?: string;

  /** Stops typing and sending. A reply can still be stopped. */
  disabled?: boolean;

  /** Takes files by picker, paste and drop. */
  allowAttachments?: boolean;

  /** The kinds of file to take, written as for a file input. */
  accept?: string;

  /** The most bytes that one file may have. 10 MiB by default. */
  maxFileSize?: number;

  /** Enter sends on a touch screen too, where it otherwise makes a new line. */
  sendOnEnter?: boolean;

  /** Adds a microphone button, where the browser has speech recognition. */
  dictation?: boolean;

  /** Adds a button that speaks each answer, where the browser has speech synthesis. */
  readAloud?: boolean;

  /** Shows each answer's token count under it, where the backend gives one. */
  showUsage?: boolean;

  /** Origins, separated by spaces, whose images load without a click. */
  imageOrigins?: string;

  /** The host's own views of tool calls, custom blocks and code, drawn in this element's light DOM. */
  renderers?: Renderers;

  /** The host's own buttons, under each answer. */
  messageActions?: readonly MessageAction[];

  /** Gives messages to offer under the last answer. */
  followUps?: FollowUpSource;

  /** Characters, such as `@` and `/`, that open a list of choices in the composer. */
  triggers?: readonly Trigger[];

  /** Names a thread after its first answer, unless the visitor has. */
  makeTitle?: MakeTitle;

  /** By tool name: the document, code or page that a call writes, which opens in a panel. */
  artifacts?: Artifacts;

  #view: ChatView | undefined;

  protected override get isDormant(): boolean {
    return !this.open && (this.layout === 'bubble' || this.layout === 'drawer');
  }

  protected override willUpdate(): void {
    // Not in the constructor, since the view starts from the element's attributes.
    this.#view ??= new ChatView(this);
  }

  protected override render(): unknown {
    return this.#view?.render();
  }
}
