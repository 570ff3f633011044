// Keeps a team's page fresh. Only regions that changed are swapped, so the editor and open forms keep what they hold.
"use strict";

const teamPage = (() => {
  const BUSY_MS = 1500;
  const IDLE_MS = 10000;
  // Ratings move without the stamp changing.
  const RATINGS_MS = { unrated: 4000, rated: 30000 };
  const FOCUSABLE = "a, button, select, input, summary, pre";
  const connection = document.getElementById("connection");
  const regions = (page) => [...page.querySelectorAll("[data-region]")];
  const shown = new Map(regions(document).map((region) => [region.id, region.outerHTML]));
  const state = () => document.getElementById("summary").dataset;
  let fetched = Date.now();
  let timer;

  async function ask(address) {
    const response = await fetch(address).catch(() => null);
    const isSignedOut = response?.status === 401 || response?.redirected;
    connection.hidden = Boolean(response?.ok && !isSignedOut);
    connection.textContent = isSignedOut
      ? "You are signed out. Open your sign-in link in this tab, and what is in the editor will be kept."
      : "The server is not answering, so this page may be out of date. It keeps trying.";
    return connection.hidden ? response : null;
  }

  function swap(fresh) {
    const old = document.getElementById(fresh.id);
    const focused = [...old.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    shown.set(fresh.id, fresh.outerHTML);
    old.replaceWith(fresh);
    for (const field of old.querySelectorAll("[data-changed]")) {
      const twin = fresh.querySelector(`[name=${field.name}]`);
      if (twin && (!twin.options || [...twin.options].some((option) => option.value === field.value))) {
        twin.value = field.value;
        twin.dataset.changed = "";
      }
    }
    fresh.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  }

  async function refresh() {
    const address = new URL(location);
    address.searchParams.set("refresh", "1");
    const text = await (await ask(address))?.text().catch(() => null);
    if (!text) return;
    fetched = Date.now();
    const page = new DOMParser().parseFromString(text, "text/html");
    regions(page).filter((region) => region.outerHTML !== shown.get(region.id)).forEach(swap);
    document.dispatchEvent(new Event("refreshed"));
  }

  async function poll() {
    if (!document.hidden) {
      const progress = await (await ask(state().progress))?.json().catch(() => null);
      const isDue = Date.now() - fetched > RATINGS_MS["unrated" in state() ? "unrated" : "rated"];
      if (progress && (progress.stamp !== state().stamp || isDue)) await refresh();
    }
    pollLater();
  }

  function pollLater() {
    clearTimeout(timer);
    timer = setTimeout(poll, "busy" in state() || "unrated" in state() ? BUSY_MS : IDLE_MS);
  }

  document.addEventListener("change", (event) => (event.target.dataset.changed = ""));
  document.addEventListener("visibilitychange", poll);
  pollLater();
  return { refresh: () => refresh().then(pollLater) };
})();
