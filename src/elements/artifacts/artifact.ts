import type { ToolCallContent } from '../../model/content.js';
import type { JsonValue } from '../../model/json.js';

/** A document, some code or a page that a tool writes. Any field may be missing while it arrives. */
export interface Artifact {
  /** Calls that give the same id are versions of one artifact. */
  readonly id?: string | undefined;
  readonly title?: string | undefined;
  /** `markdown` by default. */
  readonly type?: 'markdown' | 'code' | 'html' | undefined;
  /** The language of `code`. */
  readonly language?: string | undefined;
  readonly content?: string | undefined;
}

export interface ArtifactCall extends ToolCallContent {
  /** What the tool gave, once it has. */
  readonly result?: JsonValue | undefined;
}

/** By tool name: the artifact that a call stands for. It is asked again as the arguments grow. */
export type Artifacts = Readonly<Record<string, (call: ArtifactCall) => Artifact | undefined>>;

/** An artifact with every field, each of the right type, whatever the model wrote. */
export type Shown = { readonly [Field in keyof Artifact]-?: NonNullable<Artifact[Field]> };

export function toShown(artifacts: Artifacts, call: ArtifactCall): Shown {
  let given: Artifact | undefined;
  try {
    given = artifacts[call.name]?.(call);
  } catch (error) {
    // A function that expects whole arguments may throw until they are.
    if (!call.incomplete) reportError(error);
  }
  const textOf = (value: unknown) => (typeof value === 'string' ? value : '');
  return {
    id: String(given?.id ?? call.callId),
    title: textOf(given?.title),
    type: given?.type === 'code' || given?.type === 'html' ? given.type : 'markdown',
    language: /^[\w+#-]+$/.exec(textOf(given?.language))?.[0] ?? '',
    content: textOf(given?.content),
  };
}
