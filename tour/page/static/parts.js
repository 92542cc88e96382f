// Fetches the parts of the page, and puts them in place. The server escapes every value in them.

export const find = (selector, within = document) => within.querySelector(selector);
export const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

export class Refusal extends Error {
  constructor({ message, hint }) {
    super(message);
    this.hint = hint;
  }
}

export async function ask(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch {
    throw new Refusal({ message: "tour open has ended", hint: "start it again, and use its new address" });
  }
  if (response.status === 403) {
    throw new Refusal({ message: "this address is no longer valid", hint: "use the one that tour open printed last" });
  }
  const isJson = response.headers.get("Content-Type") === "application/json";
  const body = await (isJson ? response.json() : response.text());
  if (!response.ok && !body.terms) throw new Refusal(body);
  return body;
}

const shown = new WeakMap();
const lastAsked = new WeakMap();

// Gives null if a later request for the same place has overtaken this one.
export async function askFor(place, address) {
  const turn = {};
  lastAsked.set(place, turn);
  const body = await ask(address);
  return lastAsked.get(place) === turn ? body : null;
}

// Leaves the place alone if nothing has changed. With `stay`, the user keeps their scroll, focus and typing.
export function fill(place, html, { stay = true } = {}) {
  if (shown.get(place) === html) return false;
  shown.set(place, html);
  const scroller = find("[data-scroll]", place);
  const scroll = { top: scroller?.scrollTop, left: scroller?.scrollLeft };
  const focused = place.contains(document.activeElement) ? document.activeElement : null;
  place.innerHTML = html;
  if (stay) find("[data-scroll]", place)?.scrollTo(scroll);
  if (focused) refocus(focused, place);
  return true;
}

export function empty(place) {
  shown.delete(place);
  lastAsked.delete(place);
  place.replaceChildren();
}

function refocus(old, place) {
  const isSame = (element) => (old.name ? element.name === old.name : element.dataset.detail === old.dataset.detail);
  const twin = findAll(old.name ? "[name]" : "[data-detail]", place).find(isSame);
  if (!twin) return;
  if (old.matches("input, textarea")) twin.replaceWith(old);
  (old.isConnected ? old : twin).focus({ preventScroll: true });
}

let toastTimer;

export function toast(text, { isBad = false } = {}) {
  const element = find("#toast");
  element.textContent = text;
  element.className = isBad ? "failed" : "";
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), isBad ? 8000 : 2500);
}

export function inWords(error) {
  const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/[.?]?$/, (end) => end || ".");
  return [error.message, error.hint].filter(Boolean).map(sentence).join(" ");
}
