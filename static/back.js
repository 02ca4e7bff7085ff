// Back draws a page afresh, and then gives it what it had: its rows, its place, its ticks and what
// was typed. So does the way back from signing in, or from an error. A form that leads back to its
// own page keeps the place.
// A row is known by `data-row`, never by position.
(() => {
  const VISITS_KEPT = 30;
  const ROWS_AT_ONCE = 500;
  // How far a place is looked for, when new rows have pushed it down.
  const ROWS_BEYOND = 100;

  const all = (selector) => [...document.querySelectorAll(selector)];
  const here = () => location.pathname + location.search;
  const viewer = document.querySelector("meta[name=viewer]").content;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Ticked rows, by name and value. A tick outlasts its row, which a search can take off the page.

  const picks = new Map();
  const pickKey = ({ name, value }) => `${name}=${value}`;

  function readPicks() {
    for (const box of all("[data-pick]")) {
      const { name, value, dataset } = box;
      if (box.checked) picks.set(pickKey(box), { name, value, who: dataset.pick });
      else picks.delete(pickKey(box));
    }
    showPicks();
  }

  function showPicks() {
    const boxes = all("[data-pick]");
    const shown = new Set(boxes.map(pickKey));
    const named = (name) => [...picks.values()].filter((pick) => pick.name === name);
    for (const box of boxes) box.checked = picks.has(pickKey(box));
    for (const pick of picks.values()) pick.shown = shown.has(pickKey(pick));
    for (const holder of all("[data-out-of-sight]")) {
      const unseen = named(holder.dataset.outOfSight).filter((pick) => !pick.shown);
      holder.replaceChildren(...unseen.map(({ name, value }) => {
        const counted = make("span");
        counted.append(make("input", { type: "hidden", name, value }));
        return counted;
      }));
    }
    for (const list of all("[data-picked]")) {
      const names = named(list.dataset.picked).map(({ who }) => make("li", { textContent: who, dir: "auto" }));
      list.replaceChildren(...names);
      list.hidden = !names.length;
    }
  }

  document.addEventListener("change", readPicks);
  document.addEventListener("htmx:after:swap", showPicks);
  document.addEventListener("reset", () => {
    picks.clear();
    setTimeout(readPicks);
  });

  // What was typed or chosen, and not yet saved. No secret is kept.

  const isTick = (field) => field.type === "checkbox" || field.type === "radio";
  const fieldKey = (field) => [field.form.getAttribute("action"), field.name, isTick(field) && field.value].join(" ");
  const fields = () => all("input[name], textarea[name], select[name]").filter((field) =>
    field.form?.method === "post" && !["hidden", "password", "file"].includes(field.type)
    && (isTick(field) || field.options || field.autocomplete !== "off"));
  const drawnValue = (field) =>
    field.options ? (field.querySelector("[selected]") ?? field.options[0])?.value : field.defaultValue;

  function typed() {
    const changed = fields().filter((field) =>
      isTick(field) ? field.checked !== field.defaultChecked : field.value !== drawnValue(field));
    return Object.fromEntries(changed.map((field) => [fieldKey(field), isTick(field) ? field.checked : field.value]));
  }

  function typeAgain(visit) {
    for (const field of fields()) {
      const value = visit.typed[fieldKey(field)];
      if (value !== undefined) field[isTick(field) ? "checked" : "value"] = value;
    }
    readPicks();
    // A tick whose row was shown, and has left the list meanwhile, is dropped.
    for (const pick of visit.picks) if (!pick.shown) picks.set(pickKey(pick), pick);
    showPicks();
  }

  // The place in a list.

  const main = document.querySelector("main");
  const rows = () => all("[data-row]");
  const nextLink = () => document.querySelector("a[rel=next][hx-get]");

  function place() {
    const tops = rows().map((row) => [row.dataset.row, row.getBoundingClientRect().top]);
    const inView = tops.filter(([, top]) => top >= 0 && top < innerHeight);
    return { rowCount: tops.length, scrolled: scrollY, height: main.offsetHeight, inView: scrollY ? inView : [] };
  }

  // How far to scroll, going by most of the rows that were in view: one may have changed its rank.
  function distance({ inView, scrolled }) {
    const surprise = (by) => Math.abs(scrollY + by - scrolled);
    const distances = inView.flatMap(([id, top]) => all(`[data-row="${CSS.escape(id)}"]`)
      .map((row) => row.getBoundingClientRect().top - top)
      .sort((a, b) => surprise(a) - surprise(b))
      .slice(0, 1));
    return distances.sort((a, b) => a - b)[distances.length >> 1];
  }

  function withLimit(href, limit) {
    const url = new URL(href, location);
    if (limit) url.searchParams.set("limit", limit);
    else url.searchParams.delete("limit");
    return url.pathname + url.search;
  }

  // The page takes its old height and place at once, so the reader may scroll while the rows load.
  async function goBackTo(visit) {
    main.style.minHeight = `${visit.height}px`;
    document.documentElement.style.overflowAnchor = "none";
    scrollTo(0, visit.scrolled);
    const start = scrollY;
    await loadRows(visit);
    const scrolledSince = scrollY - start;
    main.style.minHeight = "";
    scrollTo(0, scrollY + (distance(visit) ?? visit.scrolled - scrollY) + scrolledSince);
    document.documentElement.style.overflowAnchor = "";
  }

  async function loadRows(visit) {
    htmx.process(document.body);
    const usualLimit = nextLink() && new URL(nextLink().href).searchParams.get("limit");
    for (let link; (link = nextLink());) {
      const isLost = visit.inView.length && distance(visit) === undefined;
      const count = rows().length;
      const missing = visit.rowCount - count + (isLost && count >= visit.rowCount ? ROWS_BEYOND : 0);
      if (missing <= 0) break;
      if (link.classList.contains("htmx-request")) {
        // The reader has scrolled to the link, which loads its own rows.
        await new Promise((resolve) => setTimeout(resolve, 50));
        continue;
      }
      await htmx.ajax("GET", withLimit(link.href, Math.min(missing, ROWS_AT_ONCE)), { source: link });
      if (link.isConnected) break;
      for (const name of ["href", "hx-get"]) nextLink()?.setAttribute(name, withLimit(nextLink().href, usualLimit));
    }
  }

  // This tab's visits, the latest first.

  function updateVisits(change) {
    try {
      const visits = JSON.parse(sessionStorage.getItem("follows.visits")) ?? [];
      sessionStorage.setItem("follows.visits", JSON.stringify(change(visits).slice(0, VISITS_KEPT)));
    } catch {
      // Storage is off or full, so Back leads to the top of the page.
    }
  }

  const id = history.state?.visit ?? `${Date.now()} ${Math.random()}`;
  let isSettled = false;
  let isReloading = false;
  let willReturn = false;
  let wasSent = false;

  // htmx replaces the entry's state with its own.
  function markEntry() {
    if (history.state?.visit !== id) history.replaceState({ ...history.state, visit: id }, "");
  }

  function remember() {
    const now = { id, viewer, url: here(), typed: typed(), picks: [...picks.values()], ...place() };
    updateVisits((visits) => {
      const earlier = visits.find((visit) => visit.id === id);
      return [{ ...(isSettled ? now : earlier ?? now), ...(isReloading && place()), willReturn, wasSent }, ...visits.filter((visit) => visit !== earlier)];
    });
  }

  async function arrive() {
    const how = performance.getEntriesByType("navigation")[0]?.type;
    const onward = document.querySelector("input[name=next]")?.value.replace(/[?&]pressed=\w+$/, "")
      ?? document.querySelector("[data-way-back]")?.getAttribute("href");
    let visit, withInput;
    updateVisits((visits) => {
      const isOfThisPage = (one) => one.url === here() && one.viewer === viewer;
      visit = visits.find((one) => isOfThisPage(one) && (one.id === id || one.willReturn));
      // A reload is how people look at what is really stored.
      withInput = visit?.willReturn || how === "back_forward";
      for (const one of visits.filter(isOfThisPage)) one.willReturn = false;
      const [last = {}] = visits;
      if (last.wasSent && isOfThisPage(last) && !location.hash) visit ??= last;
      if (onward && last.url === onward) last.willReturn = true;
      // Its form has arrived, so what was typed in it is no draft any more.
      else if (last.wasSent && last.id !== id) Object.assign(last, { typed: {}, picks: [] });
      // The next person at this tab must not find what the last one typed.
      return viewer ? visits.filter((one) => !one.viewer || one.viewer === viewer) : visits;
    });
    markEntry();
    readPicks();
    if (rows().length) history.scrollRestoration = "manual";
    if (visit && !document.querySelector("meta[name=reloads-as]")) {
      if (rows().length) await goBackTo(visit);
      if (withInput) typeAgain(visit);
    }
    isSettled = true;
  }

  addEventListener("pagehide", remember);
  addEventListener("submit", (event) => {
    wasSent ||= !event.defaultPrevented && event.target.method === "post";
  });
  document.addEventListener("htmx:finally:swap", markEntry);
  document.addEventListener("htmx:before:response", (event) => {
    willReturn ||= event.detail.ctx.response.headers.has("HX-Refresh");
  });

  // The back/forward cache gives a page as it was left.
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    wasSent = false;
    for (const form of all("[data-sent]")) delete form.dataset.sent;
    const hasFile = all("input[type=file]").some((input) => input.files.length);
    const isAnswer = document.querySelector("meta[name=reloads-as]") && !document.getElementById("secret");
    if (hasFile || isAnswer) {
      // No reload could bring back a chosen file, or the answer to a form. A secret is meant to go.
      htmx.ajax("GET", here(), { target: ".site-header", select: ".site-header", swap: "outerHTML ignoreTitle:true" });
    } else {
      willReturn = true;
      // What was remembered on leaving holds, with what later pages have learnt of it.
      isReloading = isSettled;
      isSettled = false;
      location.reload();
    }
  });

  arrive();
})();
