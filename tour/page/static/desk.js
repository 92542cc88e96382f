// What is on show: one view of the result, and the details of one cell or lot. The address keeps both for a reload.

import { markQuotes } from "./marks.js";
import { ask, askFor, empty, fill, find, findAll } from "./parts.js";

const viewPlace = find("#view");
const detailPlace = find("#detail");
const selections = new Map(); // each view's search, filters, order and page
const hasRoomForDetails = matchMedia("(min-width: 1100px)");

let tabs = [];
let view = "";
let detail = "";
let isChosen = false; // until the user chooses, the page follows the first tab as a live run makes its result

export const currentDetail = () => detail;
export const openForm = () => find("#detail [data-form]:not([hidden])");
export const isEditing = () => Boolean(find("#view .editor"));

export function restore() {
  const kept = new URLSearchParams(location.hash.slice(1));
  // Only a route of this page may be named, since its answer is taken as HTML.
  if (/^(table|files|changes|lots|decisions)(\?|$)/.test(kept.get("view"))) {
    view = kept.get("view");
    isChosen = true;
  }
  if (/^(cell|lot)\?/.test(kept.get("detail"))) detail = kept.get("detail");
}

export async function refresh(newTabs) {
  tabs = newTabs;
  if (!isChosen && view !== tabs[0].view) return showView(tabs[0].view, { byUser: false });
  drawTabs();
  await Promise.all([isEditing() || loadView(), detail && !openForm() && loadDetail()]);
}

export async function show({ view: newView, detail: newDetail }) {
  if (newView && isEditing() && !confirm("Discard your edit?")) return;
  if (newView && !newDetail && newView !== view) closeDetail();
  const loads = [newDetail && showDetail(newDetail)];
  const isOnShow = newView === view && !isEditing() && Boolean(selectedCell());
  if (newView && !isOnShow) loads.push(showView(newView));
  await Promise.all(loads);
  revealSelectedCell();
  if (hasRoomForDetails.matches) find("#queue [aria-current]")?.scrollIntoView({ block: "nearest" });
}

// The first column stays in place on a wide screen, and must not cover the cell.
function revealSelectedCell() {
  const cell = selectedCell();
  if (!cell) return;
  const covered = hasRoomForDetails.matches ? cell.parentElement.cells[0].offsetWidth : 0;
  cell.closest(".sheet").style.scrollPaddingLeft = `${covered}px`;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

async function showView(address, { byUser = true } = {}) {
  const isNew = address !== view;
  view = address;
  isChosen ||= byUser;
  drawTabs();
  await loadView({ stay: !isNew, item: new URLSearchParams(detail.split("?")[1]).get("item") });
  const about = find("[data-about]", viewPlace)?.dataset.about;
  if (about && !detail && hasRoomForDetails.matches) await showDetail(about, { byUser });
}

export async function loadView({ stay = true, item } = {}) {
  const address = view;
  const query = new URLSearchParams(selections.get(address));
  if (item) query.set("find", item);
  const html = await askFor(viewPlace, `${address}${address.includes("?") ? "&" : "?"}${query}`);
  if (html === null) return;
  if (fill(viewPlace, html, { stay })) markQuotes(viewPlace);
  const page = find("input[name=page]", viewPlace)?.value;
  if (page) selections.set(address, { ...selections.get(address), page });
  markCurrent();
}

export async function select(changes) {
  isChosen = true;
  selections.set(view, { ...selections.get(view), ...changes });
  await loadView();
  find("[data-scroll]", viewPlace)?.scrollTo({ top: 0 });
}

async function showDetail(address, { byUser = true } = {}) {
  const isNew = address !== detail;
  detail = address;
  isChosen ||= byUser;
  markCurrent();
  // The buttons on show are still those of the last cell, and a quick key must not reach them.
  if (isNew) detailPlace.inert = true;
  await loadDetail({ stay: !isNew });
}

async function loadDetail(options) {
  let html;
  try {
    html = await askFor(detailPlace, detail);
  } catch (error) {
    closeDetail();
    throw error;
  }
  if (html === null || (openForm() && !detailPlace.inert)) return;
  detailPlace.hidden = false;
  fill(detailPlace, html, options);
  detailPlace.inert = false;
}

export function closeDetail() {
  detail = "";
  detailPlace.hidden = true;
  empty(detailPlace);
  markCurrent();
}

export async function showEditor(address) {
  const { html, text } = await askFor(viewPlace, address);
  isChosen = true;
  fill(viewPlace, html);
  if (!hasRoomForDetails.matches) closeDetail();
  const field = find("#content");
  field.value = text;
  field.setSelectionRange(0, 0);
  field.focus();
}

export async function showSource(address) {
  const dialog = find("#source");
  fill(dialog, await ask(address));
  if (!dialog.open) dialog.showModal();
  find("mark", dialog)?.scrollIntoView({ block: "center" });
}

// The point that was clicked comes to the middle. From the keyboard, that is the middle of the picture.
export function zoom(frame, { isTrusted, offsetX, offsetY, target }) {
  const image = find("img", frame);
  const isOnImage = isTrusted && target === image;
  const across = isOnImage ? offsetX / image.width : 0.5;
  const down = isOnImage ? offsetY / image.height : 0.5;
  frame.classList.toggle("zoomed");
  frame.scrollTo(across * frame.scrollWidth - frame.clientWidth / 2, down * frame.scrollHeight - frame.clientHeight / 2);
}

export const selectedCell = () => find("td[aria-current]", viewPlace);

export function markCurrent() {
  for (const element of findAll("td[data-detail], #queue [data-detail]")) {
    if (element.dataset.detail === detail) element.setAttribute("aria-current", "true");
    else element.removeAttribute("aria-current");
  }
  if (isChosen) history.replaceState(null, "", `#${new URLSearchParams({ view, detail })}`);
}

function drawTabs() {
  const all = [...tabs];
  if (!all.some((tab) => tab.view === view)) {
    all.push({ view, label: new URLSearchParams(view.split("?")[1]).get("lot") ?? view });
  }
  const place = find("#tabs");
  const drawn = JSON.stringify([all, view]);
  if (place.dataset.drawn === drawn) return;
  place.dataset.drawn = drawn;
  const hadFocus = place.contains(document.activeElement);
  place.replaceChildren(...all.map(tabButton));
  if (hadFocus) find("[aria-current]", place).focus();
}

function tabButton(tab) {
  const button = document.createElement("button");
  button.textContent = tab.label;
  button.dataset.view = tab.view;
  if (tab.view === view) button.setAttribute("aria-current", "page");
  return button;
}
