// Building blocks. Strings only ever become text nodes, so a user's text is never read as markup.

const PAGE_SIZE = 50;

const byId = (id) => document.getElementById(id);
const formatted = (number) => number.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(number) ? 15 : 3 });
const counted = (count, one, many = `${one}s`) => `${formatted(count)} ${count === 1 ? one : many}`;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes) {
  return filled(document.createElementNS(byId("map").namespaceURI, tag), attributes, []);
}

/** Like `replaceChildren`, for more children than a call can take. */
function replace(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/** A name, a remark and a value on one line; a button if it has an `onclick`. */
function row(name, remark, value, attributes = {}) {
  const cells = [html("span", {}, name, html("small", {}, remark)), html("span", {}, value)];
  return html(attributes.onclick ? "button" : "div", { class: "row", ...attributes }, ...cells);
}

/** A list that draws its items a page at a time. It is one tab stop, within which the arrow keys move. */
function pagedList(items, draw, size = PAGE_SIZE) {
  const list = html("div", { role: "group" });
  const more = html("button", { class: "link", tabindex: -1, onclick: () => addPage().focus() });

  function addPage() {
    more.remove();
    const page = items.slice(list.children.length, list.children.length + size).map(draw);
    for (const item of page) item.tabIndex = list.children.length || item !== page[0] ? -1 : 0;
    list.append(...page);
    const left = items.length - list.children.length;
    more.textContent = `${formatted(left)} more…`;
    if (left) list.append(more);
    return page[0];
  }

  list.onkeydown = (event) => {
    const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  addPage();
  return list;
}

/** The JSON that an element holds as gzip in base 64. */
async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
