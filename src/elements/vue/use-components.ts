import { defineComponent, h, shallowReactive, Teleport, type Component } from 'vue';
import type { Renderers } from '../message-list/renderers.js';
import {
  componentAt,
  placingRenderers,
  type ComponentTables,
  type Placement,
} from '../shared/placements.js';

/** As `Renderers`, with Vue components in place of functions. */
export type Components = ComponentTables<Component>;

/**
 * Draws tool calls, custom blocks and code with Vue components, which share the app's context. Give
 * `renderers` to the element, and put `<Views />` anywhere in the template.
 *
 * @example
 * const { renderers, Views } = useComponents({ tools: { get_weather: WeatherCard } });
 */
export function useComponents(components: Components): { renderers: Renderers; Views: Component } {
  const slots = shallowReactive(new Map<string, Placement>());
  const renderers = placingRenderers(components, (slot, placement) =>
    placement ? slots.set(slot, placement) : slots.delete(slot),
  );
  const draw = ([key, placement]: [string, Placement]) => {
    const { element, props } = placement;
    const view = componentAt(components, placement)!;
    return h(Teleport, { key, to: element }, h(view, declaredOf(view, props)));
  };
  return { renderers, Views: defineComponent(() => () => [...slots].map(draw)) };
}

/** Vue would write the props that a component does not declare on its root, as attributes. */
function declaredOf(view: Component, props: object): object {
  const declared = (view as { props?: object }).props;
  // A plain function declares nothing, and takes all.
  if (!declared && typeof view === 'function') return props;
  const names = Array.isArray(declared) ? declared : Object.keys(declared ?? {});
  return Object.fromEntries(Object.entries(props).filter(([name]) => names.includes(name)));
}
