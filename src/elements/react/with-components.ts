import {
  createElement,
  memo,
  useEffect,
  useMemo,
  useState,
  type ComponentProps,
  type ComponentType,
  type ElementType,
  type ReactNode,
} from 'react';
import { renewalCheck } from '../../core.js';
import type { ProsePieces } from '../../markdown/prose-pieces.js';
import type { Renderers } from '../message-list/renderers.js';
import {
  componentAt,
  placingRenderers,
  type BlockProps,
  type CodeProps,
  type ComponentTables,
  type ErrorProps,
  type OnPlace,
  type Placement,
  type ToolProps,
} from '../shared/placements.js';

/** As `Renderers`, with React components in place of functions. */
export type Components = ComponentTables<
  ComponentType<ToolProps>,
  ComponentType<BlockProps>,
  ComponentType<CodeProps>,
  ComponentType<ErrorProps>,
  { [Name in keyof ProsePieces]: ComponentType<ProsePieces[Name]> }
>;

interface ComponentsProp {
  /** React components for tool calls, custom blocks and code. They share the app's context. */
  readonly components?: Components | undefined;
}

export type WithComponents<Element extends ElementType> = (
  props: ComponentProps<Element> & ComponentsProp,
) => ReactNode;

interface PlacedProps {
  readonly placement: Placement;
  readonly view: unknown;
}

/** Memoised, or each block that changes would have the components of all the others run again. */
const Placed = memo(function Placed({ placement: { element, props }, view }: PlacedProps) {
  const content = view ? createElement(view as ComponentType<typeof props>, props) : undefined;
  return createElement(element.localName, { slot: element.slot }, content);
});

const draw = (components: Components, key: string, placement: Placement) =>
  createElement(Placed, { key, placement, view: componentAt<unknown>(components, placement) });

/** Each view in some tables, by its path from the prop. */
function viewsIn(prop: string, { tools, blocks, code, prose }: ComponentTables<unknown> = {}) {
  const views = Object.entries({ tools, blocks, code, prose }).flatMap(([kind, table = {}]) =>
    Object.entries(table).map(([name, view]) => [`${prop}.${kind}.${name}`, view] as const),
  );
  return Object.fromEntries(views);
}

/**
 * Adds the `components` prop. Each component is an ordinary child of the element, slotted into its
 * block's place, so it needs neither a root of its own nor a portal.
 */
export function withComponents<Props extends { renderers?: Renderers; children?: ReactNode }>(
  element: ComponentType<Props>,
): (props: Props & ComponentsProp) => ReactNode {
  return function WithComponents({ components = {}, renderers: own, children, ...props }) {
    const [slots, setSlots] = useState<Readonly<Record<string, Placement>>>({});
    const { tools = {}, blocks = {}, code = {}, prose = {}, ownControls } = components;
    const [check] = useState(() => renewalCheck('draws its blocks again, without their state'));
    useEffect(() => check({ ...viewsIn('components', components), ...viewsIn('renderers', own) }));
    // An object written inline is new at each render. Only a change of names concerns the element.
    const names = JSON.stringify([
      [tools, blocks, code, prose].map(Object.keys),
      ownControls,
      !components.error,
    ]);
    const renderers = useMemo(() => {
      const onPlace: OnPlace = (slot, placement) =>
        setSlots(({ [slot]: before, ...others }) =>
          placement ? { ...others, [slot]: placement } : others,
        );
      return placingRenderers(components, onPlace, own);
    }, [own, names]);
    // Sorted, since React moves a child whose place has changed, and a moved one loses focus.
    const slotted = Object.keys(slots)
      .sort()
      .map((slot) => draw(components, slot, slots[slot]!));
    return createElement(element, { ...props, renderers } as unknown as Props, children, slotted);
  };
}
