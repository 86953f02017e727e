// Filters the page's rows, and keeps long groups short. Without it the page shows everything.

const FIRST_ROWS = 10;
const MORE_ROWS = 200;

/**
 * @typedef {{ element: HTMLElement, words?: string }} Row
 * @typedef {{ element: HTMLElement, heading: string, rows: Row[], more: HTMLButtonElement, limit: number }} Group
 */

/** @type {(within: ParentNode, selector: string) => HTMLElement[]} */
const all = (within, selector) => [...within.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);

/** @type {(within: ParentNode, selector: string) => string} */
const wordsOf = (within, selector) =>
  all(within, selector)
    .map((it) => it.textContent)
    .join(" ")
    .toLowerCase();

/** @type {(id: string) => string} */
const chosen = (id) => {
  const field = document.getElementById(id);
  return field instanceof HTMLInputElement || field instanceof HTMLSelectElement ? field.value : "";
};

/** @type {Group[]} */
const groups = all(document, ".group").map((element) => ({
  element,
  heading: wordsOf(element, "h3 > :not(small)"),
  rows: all(element, ".row").map((row) => ({ element: row })),
  more: element.appendChild(document.createElement("button")),
  limit: FIRST_ROWS,
}));

/** @type {(group: Group) => Row[]} */
const matching = (group) => {
  const [namespace, verdict] = [chosen("namespace"), chosen("verdict")];
  const words = chosen("words").toLowerCase().split(/\s+/);
  const missing = words.filter((word) => !group.heading.includes(word));
  return group.rows.filter((row) => {
    const { dataset } = row.element;
    if ((namespace && dataset.namespace !== namespace) || (verdict && dataset.verdict !== verdict)) return false;
    return missing.every((word) => {
      row.words ??= wordsOf(row.element, ".says");
      return row.words.includes(word);
    });
  });
};

/** @type {(group: Group) => Row[]} */
const show = (group) => {
  const rows = matching(group);
  const shown = new Set(rows.slice(0, group.limit));
  for (const row of group.rows) row.element.toggleAttribute("hidden", !shown.has(row));
  const left = rows.length - shown.size;
  group.more.textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} of ${left} more` : `Show ${left} more`;
  group.more.hidden = left === 0;
  group.element.hidden = rows.length === 0;
  return rows;
};

/** @type {() => void} */
const update = () => {
  for (const group of groups) group.limit = groups.length === 1 ? MORE_ROWS : FIRST_ROWS;
  const count = groups.flatMap(show).length;
  const isFiltered = ["words", "namespace", "verdict"].some(chosen);
  for (const found of all(document, "#found")) {
    found.textContent = isFiltered ? `${count} ${count === 1 ? "match" : "matches"}` : "";
  }
};

for (const group of groups) {
  group.more.addEventListener("click", () => {
    const next = group.limit;
    group.limit += MORE_ROWS;
    show(group)[next]?.element.querySelector("summary")?.focus();
  });
}

for (const filter of all(document, "#filter")) {
  filter.hidden = false;
  filter.addEventListener("input", update);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    document.getElementById("words")?.focus();
  });
  update();
}
