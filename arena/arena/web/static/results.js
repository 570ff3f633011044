// Sorts tables, and keeps a page fresh while its tournament runs.
"use strict";

(() => {
  const REFRESH_MS = 3000;
  const FOCUSABLE = "a, button";
  const main = document.querySelector("main");
  const orders = new Map(); // By table id: [column, direction].
  let shown = main.innerHTML;

  function sort(table, column, direction) {
    orders.set(table.id, [column, direction]);
    for (const heading of table.tHead.rows[0].cells) {
      if (heading.cellIndex === column) heading.setAttribute("aria-sort", direction);
      else heading.removeAttribute("aria-sort");
    }
    const sign = direction === "ascending" ? 1 : -1;
    const compare = (a, b) => {
      const [x, y] = [a, b].map((cell) => cell.dataset.value);
      if (x === undefined) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
      return x === "" || y === "" ? (x === "") - (y === "") : sign * (x - y); // Blanks go last, either way.
    };
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column])));
  }

  function makeSortable() {
    for (const table of main.querySelectorAll("[data-sortable]")) {
      for (const heading of table.querySelectorAll("[data-sort]")) {
        const control = document.createElement("button");
        control.append(...heading.childNodes);
        heading.append(control);
        control.addEventListener("click", () => {
          const reversed = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
          sort(table, heading.cellIndex, reversed ?? heading.dataset.sort);
        });
      }
      if (orders.has(table.id)) sort(table, ...orders.get(table.id));
    }
  }

  /** Swaps in the new content, keeping the order, the focus and the sideways scrolling. */
  function show(fresh) {
    const focused = [...main.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    const scrolled = [...main.querySelectorAll(".scrolls")].map((node) => node.scrollLeft);
    shown = fresh.innerHTML;
    main.replaceChildren(...fresh.childNodes);
    makeSortable();
    document.dispatchEvent(new Event("refreshed"));
    main.querySelectorAll(".scrolls").forEach((node, index) => (node.scrollLeft = scrolled[index] ?? 0));
    main.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  }

  async function fetchMain() {
    try {
      const response = await fetch(location.href);
      return response.ok && new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    } catch {
      return null; // The server is away. The page keeps what it has, and asks again.
    }
  }

  async function refresh() {
    const fresh = !document.hidden && getSelection().isCollapsed && (await fetchMain());
    if (fresh) {
      main.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
      if (fresh.innerHTML !== shown) show(fresh);
    }
    refreshLater();
  }

  function refreshLater() {
    if (main.hasAttribute("data-live")) setTimeout(refresh, REFRESH_MS);
  }

  makeSortable();
  const tab = main.querySelector(".tabs [aria-current]");
  if (tab) tab.parentNode.scrollLeft = tab.offsetLeft - tab.parentNode.clientWidth / 3;
  refreshLater();
})();
