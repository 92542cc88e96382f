// Moves through the queue, and among the cells of a table.

import * as desk from "./desk.js";
import { find, findAll } from "./parts.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function entryAfter(steps) {
  const entries = findAll("#queue [data-detail]");
  const index = entries.findIndex((entry) => entry.dataset.detail === desk.currentDetail());
  return index < 0 ? entries[0] : entries.at((index + steps) % entries.length);
}

export async function stepThroughQueue(steps) {
  const entry = entryAfter(steps);
  if (entry) await desk.show(entry.dataset);
}

export const movesInTable = (key) => key in ARROWS && Boolean(find("#view td[data-detail]"));

export async function moveInTable(key) {
  const [down, right] = ARROWS[key];
  const current = desk.selectedCell();
  if (!current) return choose(find("#view td[data-detail]"));
  const body = current.closest("tbody");
  const row = body.rows[current.parentElement.sectionRowIndex + down];
  if (row) return choose(row.cells[current.cellIndex + right]);

  const pageButton = find(`#view [data-key="${down > 0 ? "]" : "["}"]:enabled`);
  if (!pageButton) return;
  const column = current.cellIndex;
  await desk.select(Object.fromEntries(new URLSearchParams(pageButton.dataset.set)));
  await choose(findAll("#view tbody tr").at(down > 0 ? 0 : -1).cells[column]);
}

async function choose(cell) {
  if (!cell?.dataset.detail) return;
  cell.focus({ preventScroll: true });
  await desk.show(cell.dataset);
}
