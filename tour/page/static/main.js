// Follows the run, and turns clicks and keys into calls. An element says in a data attribute what it does.

import { closeForms, openForm, submit } from "./acting.js";
import * as desk from "./desk.js";
import { moveInTable, movesInTable, stepThroughQueue } from "./moving.js";
import { ask, fill, find, findAll, inWords, toast } from "./parts.js";

const BUSY_POLL_MS = 400;
const IDLE_POLL_MS = 1500;
const TYPING_MS = 120;

let version = "";
let wake = () => {};
let hasActed = false;

async function follow() {
  for (;;) {
    let pause = IDLE_POLL_MS;
    hasActed = false;
    try {
      const frame = await ask(`frame?known=${version}`);
      if (frame.isBusy) pause = BUSY_POLL_MS;
      version = frame.version;
      if (frame.parts) await draw(frame);
    } catch (error) {
      complain(error);
    }
    if (hasActed) continue;
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, pause);
    });
  }
}

async function draw({ parts, tabs }) {
  for (const [name, html] of Object.entries(parts)) fill(find(`#${name}`), html.trim());
  await desk.refresh(tabs);
}

function complain(error) {
  toast(inWords(error), { isBad: true });
}

async function close(from) {
  const dialog = from.closest("dialog");
  if (dialog) return dialog.close();
  if (from.closest(".editor")) return from.matches("button") && desk.loadView();
  if (desk.openForm() && !from.closest(".head")) return closeForms();
  desk.closeDetail();
}

async function show(element) {
  await desk.show(element.dataset);
  const ruling = findAll("#detail [data-ruling]").find(({ dataset }) => dataset.ruling === element.dataset.aboutRuling);
  if (!ruling) return;
  ruling.open = true;
  ruling.scrollIntoView({ block: "start" });
}

const CLICKS = {
  close: (_, element) => close(element),
  opens: openForm,
  dialog: (id) => find(`#${id}`).showModal(),
  set: (query) => desk.select(Object.fromEntries(new URLSearchParams(query))),
  step: (steps) => stepThroughQueue(Number(steps)),
  source: (address) => getSelection().isCollapsed && desk.showSource(address),
  zoom: (_, element, event) => desk.zoom(element, event),
  editor: (address) => (closeForms(), desk.showEditor(address)),
  view: (_, element) => show(element),
  detail: (_, element) => show(element),
};
const CLICKABLE = Object.keys(CLICKS).map((name) => `[data-${name}]`).join();

function onClick(event) {
  const element = event.target.closest(CLICKABLE);
  if (!element) return;
  const name = Object.keys(CLICKS).find((name) => name in element.dataset);
  return CLICKS[name](element.dataset[name], element, event);
}

function onKeyInField(event) {
  const field = event.target;
  if (field.closest(".selection")) {
    if (event.key === "Escape" || event.key === "Enter") field.blur();
    return;
  }
  if (event.key === "Escape" && !field.closest("dialog")) return close(field);
  const needsControl = field.name === "content" || field.closest(".questions");
  const sends = needsControl ? event.ctrlKey || event.metaKey : !event.shiftKey;
  if (event.key === "Enter" && sends && !event.isComposing && field.type !== "file") {
    event.preventDefault();
    field.form.requestSubmit();
  }
}

// The open dialog has the keys to itself. Otherwise the details come before the page around them.
function elementFor(key) {
  const dialog = findAll("dialog[open]").at(-1);
  const places = dialog ? [dialog] : [find("#detail"), find("#view"), find("#top")];
  const candidates = places.flatMap((place) => findAll("[data-key]", place));
  return candidates.find((element) => element.dataset.key === key && element.checkVisibility());
}

function onKey(event) {
  const { key, target } = event;
  if (event.repeat && key === "Enter" && !target.matches("#content")) return event.preventDefault();
  if (target.matches("input, textarea, select")) return onKeyInField(event);
  if (event.ctrlKey || event.metaKey || (event.altKey && /^(\w|Arrow\w+)$/.test(key))) return;
  const element = elementFor(key);
  if (element) {
    event.preventDefault();
    if (element.closest("[inert]") || (event.repeat && element.closest("#detail"))) return; // a held key decides once
    return element.matches("input") ? element.focus() : element.click();
  }
  if (find("dialog[open]")) return;
  if (key === "Escape") return close(target);
  if (key === "Enter" && target.matches(".quoted")) return show(target);
  if (key === "j" || key === "k") return stepThroughQueue(key === "j" ? 1 : -1);
  if (movesInTable(key)) {
    event.preventDefault();
    return moveInTable(key);
  }
}

let typingTimer;
let typed = {};

function onInput({ target }) {
  if (!target.closest(".selection")) return;
  typed[target.name] = target.value;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => {
    desk.select({ ...typed, page: 1 }).catch(complain);
    typed = {};
  }, TYPING_MS);
}

function onSubmit(event) {
  event.preventDefault();
  if (!event.target.matches(".selection")) return submit(event.target);
}

function onActed() {
  hasActed = true;
  wake();
}

const HANDLERS = { click: onClick, keydown: onKey, input: onInput, submit: onSubmit, acted: onActed };
for (const [type, handler] of Object.entries(HANDLERS)) {
  document.addEventListener(type, (event) => Promise.resolve(handler(event)).catch(complain));
}
addEventListener("beforeunload", (event) => desk.isEditing() && event.preventDefault());
desk.restore();
follow();
