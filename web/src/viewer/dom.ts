/** Builds elements. Strings among the children become text nodes, never markup. */

export type Child = Node | string | false | null | undefined;

const present = (children: Child[]) => children.filter((child): child is Node | string => Boolean(child));

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...present(children));
  return node;
}

export function shape<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...present(children));
  return node;
}

export const box = (className: string, ...children: Child[]) => element("div", { className }, ...children);

export const button = (label: string, onclick: () => unknown, className = "") =>
  element("button", { type: "button", onclick, className }, label);

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...present(children));
}

/** Leaves the node alone if it says that already, since a click is lost if what was pressed is replaced. */
export function say(node: Element, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}
