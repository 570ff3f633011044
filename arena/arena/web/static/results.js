// Sorts tables, and keeps a page fresh while its tournament runs.
"use strict";

(() => {
  const REFRESH_MS = 3000;
  const PATIENCE_MS = 15000;
  // So many refreshes wait for someone who is selecting text or choosing from a list.
  const MOST_WAITS = 3;
  const FOCUSABLE = "a, button, input, select";
  const main = document.querySelector("main");
  const orders = new Map(); // By table id: [column, direction].
  let shown = main.innerHTML;
  let waits = 0;
  let heard = new Date();
  // It lies outside what is replaced, so that screen readers notice its changes.
  const status = Object.assign(document.createElement("p"), { id: "status", role: "status" });
  main.before(status);

  function announce(words) {
    if (status.textContent !== words) status.textContent = words;
  }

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

  /** Swaps in the new content, keeping the order, the focus, the filters and the sideways scrolling. */
  function show(fresh) {
    const focused = [...main.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    const scrolled = [...main.querySelectorAll(".scrolls")].map((node) => node.scrollLeft);
    shown = fresh.innerHTML;
    for (const field of main.querySelectorAll("form.inline [name]")) {
      const twin = fresh.querySelector(`form.inline [name="${field.name}"]`);
      if (twin) Object.assign(twin, { value: field.value, checked: field.checked });
    }
    main.replaceChildren(...fresh.childNodes);
    makeSortable();
    document.dispatchEvent(new Event("refreshed"));
    main.querySelectorAll(".scrolls").forEach((node, index) => (node.scrollLeft = scrolled[index] ?? 0));
    main.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  }

  async function fetchPage() {
    try {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
      return response.ok && new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      return null;
    }
  }

  async function refresh() {
    const isInUse = !getSelection().isCollapsed || document.activeElement.matches("select");
    if (isInUse && waits++ < MOST_WAITS) return refreshLater();
    waits = 0;
    const page = await fetchPage();
    const fresh = page && page.querySelector("main");
    if (fresh) {
      heard = new Date();
      document.title = page.title;
      main.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
      const ending = fresh.querySelector("#verdict") ?? fresh.querySelector(".tag");
      announce(main.hasAttribute("data-live") ? "" : `Play has ended. ${ending?.textContent.trim() ?? ""}`);
      if (fresh.innerHTML !== shown) show(fresh);
    } else {
      announce(`The server is not answering. This is how things stood at ${heard.toLocaleTimeString()}. Trying again…`);
    }
    refreshLater();
  }

  function refreshLater() {
    if (main.hasAttribute("data-live")) setTimeout(refresh, document.hidden ? 5 * REFRESH_MS : REFRESH_MS);
  }

  makeSortable();
  const tab = main.querySelector(".tabs [aria-current]");
  if (tab) tab.parentNode.scrollLeft = tab.offsetLeft - tab.parentNode.clientWidth / 3;
  refreshLater();
})();
