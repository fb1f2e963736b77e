import { LitElement, type ReactiveElement } from 'lit';
import {
  createElement,
  forwardRef,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  type ForwardRefExoticComponent,
  type HTMLAttributes,
  type PropsWithoutRef,
  type RefAttributes,
} from 'react';

/** By the name of a prop, the event that it hears. */
type EventNames = Readonly<Record<string, keyof GlobalEventHandlersEventMap>>;

type Properties<Element> = Partial<Omit<Element, keyof LitElement | 'deferHydration'>>;

type Listeners<Events extends EventNames> = {
  [Prop in keyof Events]?: (event: GlobalEventHandlersEventMap[Events[Prop]]) => void;
};

type Props<Element, Events extends EventNames> = Properties<Element> &
  Listeners<Events> &
  Omit<HTMLAttributes<Element>, keyof Properties<Element> | keyof Events>;

/** A component whose props are an element's properties and events, and whose `ref` is the element. */
export type ElementComponent<
  Element,
  Events extends EventNames = Record<never, never>,
> = ForwardRefExoticComponent<PropsWithoutRef<Props<Element, Events>> & RefAttributes<Element>>;

type Values = Record<string, unknown>;

/** It decides how much room the element takes, so the server's HTML has it too. */
const IN_HTML = 'layout';

/** Equal data that is written inline must not undo what the agent has changed since. */
const isSame = (name: string, one: unknown, other: unknown) =>
  Object.is(one, other) || (name === 'agentState' && JSON.stringify(one) === JSON.stringify(other));

/**
 * Makes the component for a tag. React sets no properties when it hydrates, and `@lit/react` sets
 * none under Node, where tests run, and all of them again at each render, which undoes what the
 * visitor has done. This sets those that have changed, and only then lets the element start.
 */
export function componentFor<
  Element extends ReactiveElement,
  Events extends EventNames = Record<never, never>,
>(
  tag: string,
  elementClass: { readonly prototype: Element; readonly observedAttributes: string[] },
  events?: Events,
): ElementComponent<Element, Events> {
  // Lit defines a class's properties at this read, which never comes if another copy took the tag.
  void elementClass.observedAttributes;
  const isProperty = (name: string) =>
    name in elementClass.prototype && !(name in LitElement.prototype) && name !== IN_HTML;

  const Component = forwardRef<Element, Values>((props, ref) => {
    const own = useRef<Element>(null);
    const given = useRef<Values>({});
    useLayoutEffect(() => {
      const [element, before] = [own.current!, given.current];
      given.current = props;
      for (const name of Object.keys({ ...before, ...props }).filter(isProperty)) {
        if (!isSame(name, props[name], before[name])) Reflect.set(element, name, props[name]);
      }
      element.removeAttribute('defer-hydration');
    });
    useLayoutEffect(() => {
      const element = own.current!;
      for (const [name, type] of Object.entries(events ?? {})) {
        // They stay while Suspense hides the element, which goes on raising events.
        if (!heard.has(element)) element.addEventListener(type, listenerOf(given, name));
      }
      heard.add(element);
    }, []);
    useImperativeHandle(ref, () => own.current!, []);
    const isForReact = ([name]: [string, unknown]) => !isProperty(name) && !events?.[name];
    return createElement(tag, {
      ...Object.fromEntries(Object.entries(props).filter(isForReact)),
      'defer-hydration': '',
      suppressHydrationWarning: true,
      ref: own,
    });
  });
  Component.displayName = tag;
  return Component;
}

const heard = new WeakSet<EventTarget>();

const listenerOf = (props: { readonly current: Values }, name: string) => (event: Event) =>
  (props.current[name] as EventListener | undefined)?.(event);
