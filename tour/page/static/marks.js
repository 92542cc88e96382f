// Makes each paragraph that the verifier quoted lead to that ruling, and so to its passages in the sources.

import { findAll } from "./parts.js";

const BLOCKS = ".document :is(p, li, tr, h3, h4, h5, h6, pre), .diff tr.added";

// Markdown's signs are in a quote and not in the page, so only letters and digits are compared.
const bare = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export function markQuotes(view) {
  const marks = findAll("data", view);
  if (!marks.length) return;
  const blocks = findAll(BLOCKS, view).map((element) => ({ element, text: bare(element.textContent) }));
  for (const mark of marks) {
    const firstLine = mark.value.split("\n").map(bare).find(Boolean);
    const block = firstLine && blocks.find(({ text }) => text.includes(firstLine))?.element;
    if (!block || block.dataset.detail) continue;
    block.classList.add("quoted", mark.dataset.status);
    block.dataset.detail = mark.dataset.lot;
    block.dataset.aboutRuling = mark.dataset.aboutRuling;
    block.tabIndex = 0;
    block.title = `The verifier quoted this, and the criterion ${mark.dataset.status}.`;
  }
}
