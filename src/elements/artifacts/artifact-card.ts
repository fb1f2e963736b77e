import { css, html, LitElement, type PropertyDeclarations } from 'lit';
import { ARTIFACT_STRINGS } from '../localize/english/artifacts.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { LocalizeController } from '../localize/localize-controller.js';
import { icon } from '../shared/icons.js';
import { themeStyles } from '../shared/theme.styles.js';
import type { ToolState } from '../transcript/block-types.js';
import type { Shown } from './artifact.js';

const KINDS = {
  markdown: ['M7 3h7l5 5v13H7zM14 3v5h5M10 13h6M10 17h6', 'artifactDocument'],
  code: ['m8 8-4 4 4 4m8-8 4 4-4 4M13.5 5l-3 14', 'artifactCode'],
  html: ['M4 5h16v14H4zM4 9h16M7 7h.01', 'artifactPage'],
} as const;

const FAULTS: Partial<Record<ToolState, 'toolFailed' | 'rejected' | 'artifactUnfinished'>> = {
  error: 'toolFailed',
  rejected: 'rejected',
  cancelled: 'artifactUnfinished',
};

/** The name of an artifact's kind, which also stands in for a title. */
export const kindOf = ({ type }: Shown, words: typeof ARTIFACT_STRINGS) => words[KINDS[type][1]];

/**
 * Stands for one version of an artifact in the transcript.
 *
 * @internal
 */
export class ArtifactCard extends LitElement {
  static override shadowRootOptions = { ...LitElement.shadowRootOptions, delegatesFocus: true };

  static override styles = [
    themeStyles,
    css`
      .button {
        justify-content: start;
        gap: 0.75em;
        width: min(100%, 24em);
        margin-block: 0.375em;
        padding: 0.625em 0.875em;
        border-radius: var(--_radius);
        line-height: 1.35;
        text-align: start;
      }

      .icon {
        font-size: 1.4em;
        color: var(--_accent);
      }

      span {
        display: grid;
        justify-items: start;
        min-width: 0;
        overflow-wrap: anywhere;
      }

      bdi {
        font-weight: 600;
      }

      small {
        color: var(--_muted);
      }

      .button.button:disabled {
        opacity: 1;
      }
    `,
  ];

  static override properties: PropertyDeclarations = {
    artifact: { attribute: false },
    state: { attribute: false },
  };

  artifact!: Shown;
  state!: ToolState;

  readonly #localize = new LocalizeController(this);

  protected override render(): unknown {
    const { artifact, state } = this;
    const words = this.#localize.locale.words({ ...BLOCK_STRINGS, ...ARTIFACT_STRINGS });
    const kind = kindOf(artifact, words);
    const fault = FAULTS[state];
    const note = fault ? words[fault] : state === 'running' ? words.artifactWriting : kind;
    return html`<div class="threadkeep">
      <button class="button" ?disabled=${state === 'error' || state === 'rejected'}>
        ${icon(KINDS[artifact.type][0])}
        <span><bdi>${artifact.title || kind}</bdi> <small>${note}</small></span>
      </button>
    </div>`;
  }
}
