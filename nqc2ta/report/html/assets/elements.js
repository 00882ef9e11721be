// Small helpers for the scripts that follow. The user's text only ever becomes text nodes.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function drawing(number) {
  return document.getElementById(`drawing-${number}`).content.cloneNode(true);
}

/** How many items at the start of a sorted list pass the test. */
function countWhile(list, passes) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

function decimal(number) {
  return String(Number(number.toFixed(2)));
}

/** Scrolls the pane, and not the page, until the element is well inside it. */
function reveal(element, pane) {
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  const margin = outer.height / 6;
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) {
    pane.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
  }
  if (inner.width < outer.width && (inner.left < outer.left || inner.right > outer.right)) {
    pane.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
  }
}
