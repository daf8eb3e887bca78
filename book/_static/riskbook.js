const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const SITE = new URL("..", document.currentScript.src).href;

// Fit the page to a narrow screen. MathJax breaks long formulas, and one that it cannot break
// shrinks a little. A table that is too wide, or full of prose, is stacked a row at a time.
function fitWideContent() {
  const formulas = all("div.math:has(mjx-math)");
  const tables = all("article table:has(thead)");
  formulas.forEach((box) => (box.style.fontSize = ""));
  tables.forEach((table) => table.classList.remove("stacked"));
  const room = formulas.map((box) => box.clientWidth / box.querySelector("mjx-math").offsetWidth);
  const stack = tables.filter((table) => {
    const prose = all("td", table).some((cell) => cell.textContent.length > 80);
    const wide = Math.max(table.scrollWidth, table.offsetWidth) > table.parentElement.clientWidth + 1;
    return innerWidth < 576 && (wide || (prose && table.rows[0].cells.length > 2));
  });
  formulas.forEach((box, i) => {
    if (room[i] < 1) box.style.fontSize = `${Math.max(80, 98 * room[i])}%`;
  });
  stack.forEach((table) => table.classList.add("stacked"));
  for (const box of all("article :is(div, pre, table, mjx-container)")) {
    if (box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX !== "visible") {
      box.tabIndex = 0; // so that the keyboard can scroll it
    }
  }
}

// A stacked table shows its column's heading in each cell.
function labelCells() {
  for (const table of all("article table:has(thead)")) {
    const headings = all("thead tr:first-child th", table);
    for (const cell of all("tbody td", table)) {
      const label = Object.assign(document.createElement("span"), { className: "column-label" });
      const heading = headings[cell.cellIndex];
      label.innerHTML = (heading?.querySelector("p") ?? heading)?.innerHTML ?? "";
      cell.classList.toggle("long", cell.textContent.length > 30);
      cell.classList.toggle("empty", !cell.textContent.trim() && !cell.querySelector("img, svg"));
      cell.prepend(label);
    }
  }
}

// MathJax breaks lines for the width that it finds, so a new width needs a new layout.
let typesetWidth;
async function breakLines() {
  const width = document.querySelector("article")?.clientWidth;
  const changed = typesetWidth && width !== typesetWidth;
  typesetWidth = width;
  if (changed && window.MathJax?.startup) {
    all("div.math").forEach((box) => (box.style.fontSize = ""));
    await MathJax.startup.document.rerenderPromise(MathJax._.core.MathItem.STATE.METRICS - 1);
  }
  fitWideContent();
}

// Typesetting moves things, so the place is found again afterwards, unless the reader has moved on.
let readerMoved = false;
for (const name of ["wheel", "touchmove", "keydown", "pointerdown"]) {
  addEventListener(name, () => (readerMoved = true), { passive: true, once: true });
}

// After Back, the folds that were open are open again, and the place is kept. Each entry of the
// history has its own record, since one page may stand in it twice.
function keepPlace() {
  const folds = all("article details");
  // Sphinx clears history.state at each load, so an entry is known by its key, if it has one.
  const entry = () => `place ${window.navigation?.currentEntry?.key ?? location.pathname}`;
  const returning = performance.getEntriesByType("navigation")[0].type !== "navigate";
  const saved = returning && JSON.parse(sessionStorage.getItem(entry()));
  if (saved) {
    folds.forEach((fold, i) => (fold.open = saved.open[i]));
    fitWideContent();
  }
  if (!readerMoved) {
    if (saved) scrollTo({ top: saved.top });
    else document.querySelector(":target")?.scrollIntoView();
  }
  addEventListener("pagehide", () => {
    const place = { open: folds.map((fold) => fold.open), top: scrollY };
    sessionStorage.setItem(entry(), JSON.stringify(place));
  });
}

// Print on white with the proofs open. A solution prints only if the reader has opened it.
addEventListener("beforeprint", () => {
  const { dataset } = document.documentElement;
  const [theme, closed] = [dataset.theme, all("details.sd-dropdown:not([open])")];
  dataset.theme = "light";
  closed.forEach((fold) => (fold.open = true));
  const restore = () => {
    dataset.theme = theme;
    closed.forEach((fold) => (fold.open = false));
  };
  addEventListener("afterprint", restore, { once: true });
});

// Called by the script that the build writes beside each .ipynb file.
function saveNotebook(name, text) {
  const file = new Blob([text.replaceAll("{site}/", SITE)], { type: "application/x-ipynb+json" });
  const link = { href: URL.createObjectURL(file), download: `${name}.ipynb` };
  Object.assign(document.createElement("a"), link).click();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link?.href.startsWith(SITE) && link.href.endsWith(".ipynb")) {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  }
  link?.closest("dialog")?.close(); // the contents, on a phone
});

// A tap enlarges a figure, and another closes it.
addEventListener("click", ({ target }) => {
  if (!target.matches("figure.computed img")) return;
  const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
  dialog.append(Object.assign(new Image(), { src: target.src, alt: target.alt }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
});

function highlightArcs(map) {
  all("p", map).forEach((row, number) => {
    const pick = (on) => {
      map.classList.toggle("picking", on);
      for (const arc of all(`[data-rows~="${number}"]`, map)) {
        const ends = arc.dataset.rows.split(" ").map((end) => all("p", map)[end]);
        [arc, ...ends].forEach((part) => part.classList.toggle("picked", on));
      }
    };
    for (const name of ["mouseenter", "focusin"]) row.addEventListener(name, () => pick(true));
    for (const name of ["mouseleave", "focusout"]) row.addEventListener(name, () => pick(false));
  });
}

// A search result's snippet keeps simple formulas, and elides those that need typesetting.
function tidySnippets() {
  const toText = Search.htmlToText;
  const elide = (_, tex) => (/[\\^_{]/.test(tex) ? "…" : tex);
  Search.htmlToText = (...page) =>
    toText(...page)
      .replace(/\\[([](.*?)\\[)\]]/gs, elide)
      .replace(/\$(.*?)\$/g, elide); // in the code that writes a caption
}

// Few keyboards have an ö.
function respellQueries() {
  const parse = Search._parseQuery;
  Search._parseQuery = (query) => parse(query.replace(/\bnystroe?m\b/gi, "Nyström"));
}

// On the document, so that this runs before Sphinx starts the search that the address asks for.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search !== "undefined") {
    tidySnippets();
    respellQueries();
  }
  all(".result-map").forEach(highlightArcs);
  // MyST-NB gives folded code a spoken name that differs from its visible one.
  all("summary[aria-label]").forEach((summary) => summary.removeAttribute("aria-label"));
  // Docutils marks the bibliography as a list, but not its entries as items of it.
  all(".citation-list > .citation").forEach((entry) => entry.setAttribute("role", "listitem"));
});

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  labelCells();
  await breakLines();
  keepPlace();
  let timer;
  const refit = () => {
    clearTimeout(timer); // once for a whole drag of the window, or all the folds that open together
    timer = setTimeout(breakLines, 100);
  };
  addEventListener("resize", refit);
  document.addEventListener("toggle", refit, true);
  document.documentElement.dataset.typeset = "done";
});
