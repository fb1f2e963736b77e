// For frameworks: renderers that only note where each block is, so that the app draws its own components there.
import { nothing } from 'lit';
import type { ProsePieces } from '../../markdown/prose-pieces.js';
import type { CustomContent } from '../../model/content.js';
import type { ErrorInfo } from '../../model/errors.js';
import type { ProseRenderer, ProseTarget } from '../message-list/prose-renderers.js';
import {
  entryFor,
  type ErrorTarget,
  type Renderer,
  type Renderers,
  type RenderTarget,
} from '../message-list/renderers.js';
import type { ToolView } from '../transcript/tool-view.js';

type Shared = Pick<RenderTarget, 'message' | 'isLast' | 'send'>;

export interface ToolProps extends Shared, Pick<RenderTarget, 'respond' | 'approve' | 'reject'> {
  readonly call: ToolView;
}

export interface BlockProps extends Shared {
  readonly block: CustomContent;
}

export interface CodeProps extends Shared {
  readonly source: string;
}

export interface ErrorProps extends Shared, Pick<ErrorTarget, 'text' | 'canRetry' | 'retry'> {
  readonly error: ErrorInfo;
}

/** As `Renderers`, with a framework's components in place of functions. */
export interface ComponentTables<
  Tool,
  Block = Tool,
  Code = Tool,
  Failure = Tool,
  Prose = Record<keyof ProsePieces, Tool>,
> extends Pick<Renderers, 'ownControls'> {
  readonly tools?: Readonly<Record<string, Tool>>;
  readonly blocks?: Readonly<Record<string, Block>>;
  readonly code?: Readonly<Record<string, Code>>;
  readonly error?: Failure | undefined;
  /** Each has its link, image or citation's fields as its props. */
  readonly prose?: Partial<Prose> | undefined;
}

type BlockEntry = Parameters<typeof entryFor>[1];
type AnyBlockProps = ToolProps | BlockProps | CodeProps | ErrorProps;

/** A block, or a piece of a sentence, that is on the page. */
export interface Placement {
  readonly element: HTMLElement;
  readonly entry: BlockEntry | { readonly type: 'prose'; readonly name: keyof ProsePieces };
  readonly props: AnyBlockProps | ProsePieces[keyof ProsePieces];
}

/** The component that is to stand in a place. */
export const componentAt = <T>(components: ComponentTables<T>, { entry }: Placement) =>
  entry.type === 'prose' ? components.prose?.[entry.name] : entryFor(components, entry);

type OwnProps<Props> = Props extends unknown ? Omit<Props, keyof Shared> : never;

/** Hears what is now in the slot of a name, or that nothing is. */
export type OnPlace = (slot: string, placement: Placement | undefined) => void;

/** Renderers for the names that some components have, laid over the host's `own`. */
export function placingRenderers(
  { tools, blocks, code, error, prose, ownControls = [] }: ComponentTables<unknown>,
  onPlace: OnPlace,
  own: Renderers = {},
): Renderers {
  const put = (
    { element, signal }: ProseTarget,
    entry: Placement['entry'],
    props: Placement['props'],
  ) => {
    onPlace(element.slot, { element, entry, props });
    signal.onabort = () => onPlace(element.slot, undefined);
  };
  const place = (target: RenderTarget, entry: BlockEntry, own: OwnProps<AnyBlockProps>) => {
    const { message, isLast, send } = target;
    put(target, entry, { ...own, message, isLast, send });
  };
  const ofProse = <Name extends keyof ProsePieces>(name: Name) => {
    const renderer: ProseRenderer<ProsePieces[Name]> = (piece, target) => {
      put(target, { type: 'prose', name }, piece);
      return nothing;
    };
    return prose?.[name] ? { [name]: renderer } : {};
  };
  const placing = <T>(
    type: BlockEntry['type'],
    table: object | undefined,
    propsOf: (block: T, target: RenderTarget) => OwnProps<AnyBlockProps>,
  ) => {
    const rendererOf =
      (name: string): Renderer<T> =>
      (block, target) =>
        place(target, { type, name }, propsOf(block, target));
    return Object.fromEntries(Object.keys(table ?? {}).map((name) => [name, rendererOf(name)]));
  };
  const ofTools = placing<ToolView>('tool-call', tools, (call, { respond, approve, reject }) => ({
    call,
    respond,
    approve,
    reject,
  }));
  const ofBlocks = placing<CustomContent>('custom', blocks, (block) => ({ block }));
  const ofCode = placing<string>('code', code, (source) => ({ source }));
  const ofError: Renderers['error'] = (error, target) => {
    const { text, canRetry, retry } = target;
    place(target, { type: 'error', name: '' }, { error, text, canRetry, retry });
    // The component comes later, and the list must not take the place for empty meanwhile.
    return nothing;
  };
  return {
    tools: { ...own.tools, ...ofTools },
    blocks: { ...own.blocks, ...ofBlocks },
    code: (own.code ?? code) && { ...own.code, ...ofCode },
    error: error ? ofError : own.error,
    prose: (own.prose ?? prose) && {
      ...own.prose,
      ...ofProse('link'),
      ...ofProse('image'),
      ...ofProse('citation'),
    },
    ownControls: [...(own.ownControls ?? []), ...ownControls],
  };
}
