// What htmx leaves to the page. Everything works without it, a page load at a time.

// The words are attributes of the status element, so that they are in the page's language.
function announce(words, kind) {
  const status = document.getElementById("status");
  const toast = document.createElement("p");
  toast.className = `toast ${kind}`;
  toast.textContent = status.dataset[words];
  status.replaceChildren(toast);
}

// Our own errors name a target. Any other comes from a proxy, and must not replace a button.
document.addEventListener("htmx:before:response", (event) => {
  const { status, headers } = event.detail.ctx.response;
  if (status < 400) {
    document.querySelector(".toast.failure")?.remove();
  } else if (!headers.has("HX-Retarget")) {
    event.preventDefault();
    announce("notAnswering", "failure");
  }
});

document.addEventListener("htmx:error", () => announce("unreachable", "failure"));

// When the button that was pressed is gone, `data-then-focus` names where the focus goes.
document.addEventListener("htmx:before:request", (event) => {
  event.detail.ctx.thenFocus = event.target.dataset?.thenFocus;
  // The message of a failure could not be seen or heard behind a dialog.
  event.target.closest?.("dialog")?.close();
});

document.addEventListener("htmx:after:swap", (event) => {
  const { request, response, thenFocus } = event.detail.ctx;
  if (request.method === "GET" || response.status >= 400) return;
  document.getElementById(thenFocus)?.focus();
  // For whatever else on the page may depend on it, such as a count of matches.
  htmx.trigger(document.body, "written");
});

// The second half of a double-click would land on the button that undoes the first.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button[form=press], .follow button")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

// Enter has reached the button that `ignore_enter` draws, and must not close the dialog either.
document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod !== "dialog") return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// Sent twice, a plain form would make a second account or key, and show only that one's secret.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.sent) event.preventDefault();
  if (event.defaultPrevented || form.method !== "post") return;
  form.dataset.sent = "yes";
  setTimeout(() => delete form.dataset.sent, 5000);
});

// The address that a reload or Back is to fetch. The answer to a form would otherwise send that form
// again, and Activity would lose its New marks.
const reloadsAs = document.querySelector("meta[name=reloads-as], meta[name=returns-as]")?.content;
if (reloadsAs) history.replaceState(history.state, "", reloadsAs);

// A refused field comes into view with its reason, also from inside a dialog.
const refused = document.querySelector("[aria-invalid=true]");
if (refused) {
  refused.closest("dialog")?.showModal();
  refused.focus({ preventScroll: true });
  refused.scrollIntoView({ block: "center" });
}

// The server refuses a body that is too large unread, and with it all else that was typed.
document.addEventListener("change", ({ target: input }) => {
  const { mostBytes, tooLarge } = input.dataset;
  if (!mostBytes) return;
  const note = document.getElementById(input.getAttribute("aria-describedby"));
  const isTooLarge = input.files[0]?.size > Number(mostBytes);
  note.dataset.hint ??= note.className === "hint" ? note.textContent : "";
  note.textContent = isTooLarge ? tooLarge : note.dataset.hint;
  note.className = isTooLarge ? "error" : "hint";
  input.setAttribute("aria-invalid", isTooLarge);
  input.setCustomValidity(isTooLarge ? tooLarge : "");
});

document.addEventListener("click", async (event) => {
  event.target.closest(".toast.failure")?.remove();
  const copied = event.target.closest("[data-copy]")?.dataset.copy;
  if (copied) {
    await navigator.clipboard.writeText(document.getElementById(copied).textContent);
    announce("copied", "");
  }
});

// Browsers from before 2026 may not know the commands that open and close a dialog.
if (!("commandForElement" in HTMLButtonElement.prototype)) {
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[commandfor]");
    const dialog = button && document.getElementById(button.getAttribute("commandfor"));
    dialog?.[button.getAttribute("command") === "close" ? "close" : "showModal"]();
  });
}

// A menu closes on Escape, and when the focus goes to the page behind it.
function openMenu() {
  return document.querySelector("dialog[open]") ? null : document.querySelector("details.menu[open]");
}

document.addEventListener("focusin", (event) => {
  const menu = openMenu();
  if (menu && !menu.contains(event.target)) menu.open = false;
});

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && openMenu();
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

for (const all of document.querySelectorAll("[data-select-all]")) all.hidden = false;

// Before back.js reads the ticks, since this script is loaded first.
document.addEventListener("change", ({ target: all }) => {
  if (!all.dataset.selectAll) return;
  for (const box of document.getElementsByName(all.dataset.selectAll)) box.checked = all.checked;
});

if (navigator.clipboard) {
  for (const button of document.querySelectorAll("[data-copy]")) button.hidden = false;
}
