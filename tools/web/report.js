// Takes parts of the program's HTML report into the page. That report has escaped all text from
// the model, and the page's policy lets no inline script run.

// A quoted name from the model, which stays; the name of a replacement; a word that may be a target.
const WORDS = /(?<= )'[^']*'|( \[[a-z-]+\])|(?<=^| )([a-z][\w.-]*)(?:@([\d.]+))?(?=[ ;,]|$)/g;

const style = document.createElement("style");
// In front of page.css, which then wins.
document.head.prepend(style);

/**
 * @param {string} html
 * @param {Map<string, string>} titles The plain name of each target.
 * @returns {(...names: string[]) => Element[]} Finds parts by their names.
 */
export function readReport(html, titles) {
  const report = new DOMParser().parseFromString(html, "text/html");
  style.textContent = report.querySelector("style")?.textContent ?? "";
  // What is meant for the command line is of no use here.
  for (const each of report.querySelectorAll(".survey code")) each.remove();
  for (const help of report.querySelectorAll(".help")) {
    if (/[ ']--?[a-z]/.test(help.textContent ?? "")) help.remove();
  }
  for (const paragraph of report.querySelectorAll(".card p:not(.dim)")) {
    const text = paragraph.lastChild;
    if (text instanceof Text) text.data = inPlainWords(text.data, titles);
  }
  return (...names) => names.flatMap((name) => [...report.querySelectorAll(`[data-part="${name}"]`)]);
}

/**
 * @param {string} text
 * @param {Map<string, string>} titles
 */
function inPlainWords(text, titles) {
  return text
    .replace("'--unsafe-fixes' would", "a fix that guesses would")
    .replace(/ \(add '--[^)]*\)|, as '--[^']*' asks/g, "")
    .replace(WORDS, (word, replacement, name, version) => {
      const title = titles.get(name);
      return replacement ? "" : title ? `${title}${version ? ` ${version}` : ""}` : word;
    });
}

/**
 * Shows the pictures of this target, or with none chosen the first.
 * @param {HTMLElement} pictures
 * @param {string} target
 */
export function showPicturesOf(pictures, target) {
  const cards = [...pictures.querySelectorAll(".card")];
  const isOfTarget = (/** @type {Element} */ card) =>
    [...card.querySelectorAll("[data-target]")].some((cause) => cause.getAttribute("data-target") === target);
  const shown = target ? cards.filter(isOfTarget) : cards.slice(0, 1);
  for (const card of cards) card.toggleAttribute("hidden", !shown.includes(card));
  pictures.hidden = shown.length === 0;
}

/**
 * Makes the name in each row a button, and the whole row its target for a click.
 * @param {HTMLElement} table
 * @param {(target: string) => void} choose
 */
export function makeRowsChoose(table, choose) {
  for (const row of table.querySelectorAll("tr[data-target]")) {
    const name = row.querySelector("th")?.firstChild;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: name?.textContent });
    name?.replaceWith(button);
    row.addEventListener("click", () => choose(row.getAttribute("data-target") ?? ""));
  }
}
