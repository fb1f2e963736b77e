import { css, html, nothing, type ReactiveElement } from 'lit';
import { live } from 'lit/directives/live.js';
import { areControls, type Choice, type Control, type OpenConversation } from '../../core.js';

/** A choice that is being stored, which may have to wait for a send before it. */
interface Unsaved {
  readonly conversation: OpenConversation;
  readonly name: string;
  readonly value: string | boolean;
}

/** Draws the host's pickers and switches, and passes on what the visitor chooses. */
export class Controls {
  readonly #host: ReactiveElement;
  #unsaved: readonly Unsaved[] = [];

  constructor(host: ReactiveElement) {
    this.#host = host;
  }

  render(conversation: OpenConversation | undefined, disabled: boolean) {
    if (!conversation) return nothing;
    const { controls } = conversation.settings;
    if (!areControls(controls)) return undefined;
    return controls?.map((control) => {
      const { name, choices } = control;
      const unsaved = this.#unsaved.findLast(
        (each) => each.conversation === conversation && each.name === name,
      );
      const value = unsaved?.value ?? conversation.state.options?.[name];
      const choose = (value: Unsaved['value']) => void this.#choose({ conversation, name, value });
      const field = { value, choose, disabled: disabled || value === undefined };
      return choices ? renderPicker(control, choices, field) : renderSwitch(control, field);
    });
  }

  async #choose(choice: Unsaved): Promise<void> {
    this.#unsaved = [...this.#unsaved, choice];
    this.#host.requestUpdate();
    await choice.conversation.choose(choice.name, choice.value);
    this.#unsaved = this.#unsaved.filter((each) => each !== choice);
    this.#host.requestUpdate();
  }
}

interface Field {
  /** Missing until the thread has been restored. */
  readonly value: unknown;
  readonly disabled: boolean;
  readonly choose: (value: string | boolean) => void;
}

const renderPicker = ({ label }: Control, choices: readonly Choice[], field: Field) =>
  html`<label class="control" part="control picker">
    <span>${label}</span>
    <select
      part="select"
      ?disabled=${field.disabled}
      @input=${keepInside}
      @change=${({ target }: Event) => field.choose((target as HTMLSelectElement).value)}
    >
      ${choices.map(
        ({ value, label }) =>
          html`<option value=${value} .selected=${live(value === field.value)}>${label}</option>`,
      )}
    </select>
  </label>`;

const renderSwitch = ({ label }: Control, { value, disabled, choose }: Field) =>
  html`<button
    type="button"
    role="switch"
    class="control"
    part="control switch ${value ? 'checked' : ''}"
    aria-checked=${value ? 'true' : 'false'}
    ?disabled=${disabled}
    @click=${() => choose(!value)}
  >
    <i class="track"></i><span>${label}</span>
  </button>`;

/** The composer's `input` event means that its text has changed. */
const keepInside = (event: Event) => event.stopPropagation();

export const controlStyles = css`
  /* Only what is in the row has a margin, so an empty row takes no room. */
  .controls {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    column-gap: 0.4em;
  }

  .control,
  ::slotted(*) {
    max-width: 100%;
    margin-top: 0.4em;
  }

  .control {
    display: flex;
    align-items: center;
    gap: 0.4em;
    min-height: 2.25em;
    padding: 0 0.75em;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    background: none;
    color: inherit;
    font: inherit;
    font-size: 0.875em;
    text-align: start;
    cursor: pointer;
  }

  .control:has(select:focus-visible) {
    outline: 2px solid var(--_accent);
  }

  label.control span {
    color: var(--_muted);
  }

  .control:is(:disabled, :has(:disabled)) {
    opacity: 0.6;
    cursor: default;
  }

  .control select {
    align-self: stretch;
    min-width: 4em;
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
    color: inherit;
    font: inherit;
    text-overflow: ellipsis;
    cursor: inherit;
  }

  /* Safari on a phone zooms in on a field with smaller text. */
  @media (pointer: coarse) {
    .control select {
      font-size: max(1em, 16px);
    }
  }

  option {
    background: var(--_surface);
    color: var(--_text);
  }

  /* Borders, since forced colours remove backgrounds. */
  .track {
    display: flex;
    flex: none;
    width: 1.9em;
    padding: 2px;
    border: 1px solid;
    border-radius: 1em;
    color: var(--_muted);
  }

  .track::before {
    content: '';
    border: 0.36em solid;
    border-radius: 50%;
  }

  [aria-checked='true'] .track {
    justify-content: end;
    border-color: var(--_accent);
    background: var(--_accent);
    color: var(--_on-accent);
  }
`;
