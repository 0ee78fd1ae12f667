export const byId = <T extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as T;

/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A message of the engine, in which code stands between backticks. */
export function prose(message: string): (Node | string)[] {
  return message.split("`").map((piece, index) => (index % 2 === 1 ? element("code", {}, piece) : piece));
}

const drawnFrom = new WeakMap<Element, string>();

/** Fills `parent` afresh only if its `data` has changed, so that a control keeps the focus and the caret. */
export function redraw(parent: Element, data: unknown, children: () => Node[]) {
  const json = JSON.stringify(data);
  if (drawnFrom.get(parent) === json) return;
  drawnFrom.set(parent, json);
  parent.replaceChildren(...children());
}

/** Setting the same value again would move the caret. */
export function setValue(input: HTMLInputElement | HTMLSelectElement, value: string) {
  if (input.value !== value) input.value = value;
}

export function download(name: string, content: Blob) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Tells the user something until it is closed or replaced. It may offer one action. */
export function notify(message: string, action?: { name: string; run: () => void }) {
  const notice = byId("notice");
  const button = (name: string, run?: () => void) =>
    element("button", { className: "small", onclick: () => (notice.replaceChildren(), run?.()) }, name);
  const text = element("span", { className: "grow" }, ...prose(message));
  notice.replaceChildren(text, ...(action ? [button(action.name, action.run)] : []), button("Close"));
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
