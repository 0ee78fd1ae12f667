// Private data that survives a `Proxy`.
//
// A `#` member cannot be read through a proxy, and frameworks such as Vue wrap every object that they hold in one.
// A plain field would show a roller's state in logs and in copies. So the data is behind a function with a symbol
// for its key: proxies pass functions on as they are, and JSON and structured clones leave symbols out.

/** @internal */
export const HIDDEN = Symbol("hidden");

/** @internal What a class keeps under `HIDDEN`. */
export type Hidden<T> = () => T;

/** @internal */
export function hide<T>(data: T): Hidden<T> {
  return () => data;
}
