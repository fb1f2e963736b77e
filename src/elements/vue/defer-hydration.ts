import type { ObjectDirective } from 'vue';

/**
 * Keeps an element that a server has rendered from starting until Vue has given it its properties.
 *
 * @example
 * <agent-chat v-defer-hydration :history="history" />
 */
export const vDeferHydration: ObjectDirective<HTMLElement> = {
  getSSRProps: () => ({ 'defer-hydration': '' }),
  mounted(element, _, { props }) {
    if (!element.hasAttribute('defer-hydration')) return;
    // Vue hydrates no binding that it knows to be constant, as if the HTML held it.
    for (const [name, value] of Object.entries<unknown>(props ?? {})) {
      const isInHtml = typeof value === 'string' && name === name.toLowerCase();
      const isSetting = name in element && !(name in HTMLElement.prototype);
      if (isSetting && !isInHtml) Reflect.set(element, name, value);
    }
    element.removeAttribute('defer-hydration');
  },
};
