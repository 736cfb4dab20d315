// Builds elements. A string child always becomes a text node, so nobody's text can be markup.

const SVG = "http://www.w3.org/2000/svg";
const LINKABLE = ["http:", "https:", "mailto:"];
let lastId = 0;

/** `h("p.muted", {attributes}, ...children)`. False, null and undefined are left out of both. */
export const h = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS(SVG, tag));

export const uniqueId = () => `part-${++lastId}`;

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** A link if the address is one that is safe to follow, and otherwise only the text. */
export function outsideLink(address, text = address) {
  const safe = URL.canParse(address) && LINKABLE.includes(new URL(address).protocol);
  return safe ? h("a", { href: address, target: "_blank", rel: "noreferrer" }, text) : text;
}

function isGiven(value) {
  return value !== false && value !== null && value !== undefined;
}

function builder(create) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag);
    element.classList.add(...classes);
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
      if (!isGiven(value)) continue;
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else element.setAttribute(name, value === true ? "" : value);
    }
    return fill(element, children);
  };
}
