/** For a pure function of one immutable object. A result is kept for as long as its object is. */
export function memoize<Key extends object, Value extends object | number>(
  make: (key: Key) => Value,
): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}
