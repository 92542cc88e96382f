// Sends a decision. If the server answers with terms, such as a price, it is sent again once the user agrees.

import * as desk from "./desk.js";
import { entryAfter } from "./moving.js";
import { ask, empty, fill, find, findAll, inWords, toast } from "./parts.js";

let awaitingTerms = null; // the form whose terms are on show

export function openForm(name) {
  closeForms();
  const form = find(`#detail [data-form="${name}"]`);
  form.hidden = false;
  const field = find("[data-editor], input, select, textarea", form);
  field.focus();
  if (field.name === "value") field.select?.();
}

export function closeForms() {
  for (const form of findAll("#detail [data-form]")) form.hidden = true;
}

export async function submit(form) {
  const isAgreement = form.matches("[data-terms]");
  const asked = isAgreement ? awaitingTerms : form;
  const body = new FormData(asked);
  if (isAgreement) new FormData(form).forEach((value, name) => body.set(name, value));
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  find(".refusal", form)?.remove();
  const next = nextInQueue(asked);
  try {
    const answer = await ask(asked.dataset.act, { method: "POST", body });
    if (answer.terms) showTerms(answer.terms, asked);
    else await finish(asked, answer.title, next);
  } catch (error) {
    showRefusal(error, form);
  } finally {
    form.ariaBusy = null;
  }
}

// A decision on an entry of the queue leads on to the next.
function nextInQueue(form) {
  const isQueued = form.closest("#detail") && find("#queue [aria-current]");
  const entry = isQueued && entryAfter(1);
  return entry && entry.dataset.detail !== desk.currentDetail() ? { ...entry.dataset } : null;
}

function showTerms(html, form) {
  awaitingTerms = form;
  const dialog = find("#terms");
  empty(dialog);
  fill(dialog, html);
  if (!dialog.open) dialog.showModal();
  find(".primary", dialog).focus();
}

async function finish(form, title, next) {
  for (const dialog of findAll("dialog[open]")) dialog.close();
  if (form.matches(".editor")) empty(find("#view"));
  form.reset();
  closeForms();
  if (title) toast(title);
  if (next) await desk.show(next);
  document.dispatchEvent(new Event("acted"));
}

function showRefusal(error, form) {
  const buttons = findAll(".buttons", form).at(-1);
  if (!buttons) return toast(inWords(error), { isBad: true });
  const line = document.createElement("p");
  line.className = "refusal failed";
  line.role = "alert";
  line.textContent = inWords(error);
  buttons.before(line);
}
