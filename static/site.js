// What htmx leaves to the page. Everything works without it, a page load at a time.

function announce(message, kind) {
  const toast = document.createElement("p");
  toast.className = `toast ${kind}`;
  toast.textContent = message;
  document.getElementById("status").replaceChildren(toast);
}

// Our own errors name a target. Any other comes from a proxy, and must not replace a button.
document.addEventListener("htmx:before:response", (event) => {
  const { status, headers } = event.detail.ctx.response;
  if (status >= 400 && !headers.has("HX-Retarget")) {
    event.preventDefault();
    announce("The site is not answering. Try again in a moment.", "failure");
  }
});

document.addEventListener("htmx:error", () => {
  announce("The site could not be reached. Check your connection, and try again.", "failure");
});

// When the button that was pressed is gone, its form names where the focus goes.
document.addEventListener("htmx:before:request", (event) => {
  const id = event.target.dataset?.thenFocus;
  if (id) {
    const focus = () => document.getElementById(id)?.focus();
    document.addEventListener("htmx:after:swap", focus, { once: true });
  }
});

// The second half of a double-click would land on the button that undoes the first.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".follow button, .answers button")) {
    event.preventDefault();
  }
}, true);

// Sent twice, a plain form would make a second account or key, and show only that one's secret.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.sent) event.preventDefault();
  if (event.defaultPrevented || form.method !== "post") return;
  form.dataset.sent = "yes";
  setTimeout(() => delete form.dataset.sent, 5000);
});

// Reload and Back would send the form again that this page is the answer to.
const reloadsAs = document.querySelector("meta[name=reloads-as]")?.content;
if (reloadsAs) history.replaceState(history.state, "", reloadsAs);

document.addEventListener("click", async (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target) && !event.target.closest(".dialog")) menu.open = false;
  }
  event.target.closest(".toast")?.remove();
  const copied = event.target.closest("[data-copy]")?.dataset.copy;
  if (copied) {
    await navigator.clipboard.writeText(document.getElementById(copied).textContent);
    announce("Copied.", "");
  }
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector("details.menu[open]");
  if (event.key === "Escape" && menu && !document.querySelector(":popover-open")) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

for (const all of document.querySelectorAll("[data-select-all]")) {
  all.hidden = false;
  all.addEventListener("change", () => {
    for (const box of document.getElementsByName(all.dataset.selectAll)) box.checked = all.checked;
  });
}

if (navigator.clipboard) {
  for (const button of document.querySelectorAll("[data-copy]")) button.hidden = false;
}
