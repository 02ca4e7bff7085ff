// Where a host owns the accounts, a session here lasts an hour. Before a press on a page that has
// stood open for longer, this goes through the host's sign-in unseen, and so gets a new session.
(() => {
  // Where that was not possible, the server held the form while the whole page went there and back.
  const held = document.getElementById("held-form");
  if (held) {
    if (!held.dataset.sent) HTMLFormElement.prototype.submit.call(held);
    held.dataset.sent = "yes";
    return;
  }

  const { url, seconds } = document.currentScript.dataset;
  const AGAIN_AFTER_MS = 5 * 60 * 1000;
  let due = Date.now() + seconds * 1000;
  let underWay;

  // If this fails, the press itself is sent on to the host.
  function renew() {
    const options = { mode: "no-cors", credentials: "include", headers: { Accept: "text/html" } };
    return (underWay ??= fetch(url, { ...options, signal: AbortSignal.timeout(10000) })
      .catch(() => {})
      .then(() => {
        due = Date.now() + AGAIN_AFTER_MS;
        underWay = undefined;
      }));
  }

  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    if (Date.now() < due) return;
    const send = ctx.fetch;
    ctx.fetch = (...call) => renew().then(() => send(...call));
  });

  // This listens first, so that other listeners see only the form that is really sent.
  let waiting;
  document.addEventListener("submit", (event) => {
    if (Date.now() < due) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    waiting ??= renew().then(() => {
      waiting = undefined;
      event.target.requestSubmit(event.submitter);
    });
  }, true);
})();
