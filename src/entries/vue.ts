export * from './index.js';
export * from './vue-core.js';
export type {
  BlockProps,
  CodeProps,
  ErrorProps,
  ToolProps,
} from '../elements/shared/placements.js';
export { useComponents, type Components } from '../elements/vue/use-components.js';
export { vDeferHydration } from '../elements/vue/defer-hydration.js';
