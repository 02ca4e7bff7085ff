// <follow-button user="7" count>: a Follow button for any page. See docs/look.md.
(() => {
  if (customElements.get("follow-button")) return;
  const script = document.currentScript;
  const { tokenUrl, signInUrl } = script.dataset;
  // jQuery runs the script of a fragment as inline text, which has no address.
  const home = script.src ? new URL(".", script.src) : new URL("..", document.querySelector("follow-button a").href);
  const INTENT = "follows:intent";
  const INTENT_MS = 30 * 60 * 1000;
  const PRESS_IN_ADDRESS = /[?&]follows-press=(\w+)$/;
  const AT_ONCE = 200;
  const LONGEST_QUERY = 3500;

  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :host { display: inline-flex; flex-wrap: wrap; align-items: center; gap: 4px 10px; vertical-align: middle }
    :host([hidden]), [hidden] { display: none }
    button { box-sizing: border-box; min-width: 10.5em; min-height: 36px; padding: 0 1em; border: 1px solid transparent;
      border-radius: 22px; background: var(--follows-accent, #5546d8); color: #fff; font: inherit; font-size: .875rem;
      font-weight: 600; white-space: nowrap; cursor: pointer }
    button.plain { border-color: #8a8a9a; background: none; color: inherit }
    button[aria-disabled] { cursor: progress }
    button i { display: none; font-style: normal }
    button.undo:focus-visible { border-color: transparent; background: #c22935; color: #fff }
    button.undo:focus-visible span { display: none }
    button.undo:focus-visible i { display: inline }
    @media (hover: hover) {
      button.undo:hover { border-color: transparent; background: #c22935; color: #fff }
      button.undo:hover span { display: none }
      button.undo:hover i { display: inline }
    }
    [part=count], [role=status] { font-size: .875rem }
    [role=status]:not(.failure) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }`);

  const connected = new Set();
  const waiting = new Set();
  // For each site: what its last reply said of the visitor.
  const viewers = new Map();
  let token, renewal;
  let intent = takeIntent();

  const buttonsOf = (site) => [...connected].filter((one) => one.site === site && one.user);

  function fetchToken() {
    return fetch(tokenUrl, { headers: { Accept: "application/json" }, cache: "no-store" })
      .then((reply) => (reply.status >= 500 ? Promise.reject(reply) : reply.json().catch(() => ({}))))
      .then((body) => body.token, (failure) => { token = undefined; throw failure; });
  }

  // A session that a host handed over is renewed by going through the host's sign-in, unseen.
  function renew(site) {
    const next = encodeURIComponent(new URL("healthz", site).pathname);
    return (renewal ??= fetch(`${site}sign-in?next=${next}`, {
      mode: "no-cors", credentials: "include", headers: { Accept: "text/html" }, signal: AbortSignal.timeout(10000),
    }).catch(() => {}).then(() => { renewal = undefined; }));
  }

  // A token or a session may have ended since the page was opened, so a 401 is tried once more.
  async function call(site, path, method, body, again = true) {
    const headers = { Accept: "application/json" };
    const key = tokenUrl && (await (token ??= fetchToken()));
    if (key) headers.Authorization = `Bearer ${key}`;
    else if (method && !tokenUrl) headers["X-CSRF-Token"] = viewers.get(site).csrf_token;
    if (body) headers["Content-Type"] = "application/json";
    const reply = await fetch(site + path, {
      method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(20000),
      credentials: tokenUrl ? "omit" : "same-origin",
    });
    if (reply.status === 401 && again) {
      token = undefined;
      if (!tokenUrl && (method || (await reply.json()).code === "session-expired")) await renew(site);
      return call(site, path, method, body, false);
    }
    return { status: reply.status, ...(await reply.json()) };
  }

  async function load(buttons) {
    const { site } = buttons[0];
    const users = [...new Set(buttons.map((button) => button.user))];
    const query = new URLSearchParams(users.map((user) => ["user", user])).toString();
    if (users.length > AT_ONCE || (users.length > 1 && query.length > LONGEST_QUERY)) {
      const half = buttons.length >> 1;
      return Promise.all([load(buttons.slice(0, half)), load(buttons.slice(half))]);
    }
    const reply = await call(site, `buttons?${query}`);
    if (!reply.items) throw reply;
    show(site, users, reply);
    goOn(site);
  }

  function show(site, users, reply) {
    viewers.set(site, reply);
    for (const button of buttonsOf(site)) {
      const asked = users.indexOf(button.user);
      const item = asked < 0 ? reply.items.find((one) => one?.id && one.id_text === button.item?.id_text) : reply.items[asked];
      if (item !== undefined) button.draw(item);
    }
  }

  // Buttons that appear together are loaded together. If that fails, the link inside each stays.
  function loadSoon(button) {
    if (!waiting.size) {
      setTimeout(() => {
        const all = [...waiting].filter((one) => one.isConnected && one.user);
        waiting.clear();
        for (const site of new Set(all.map((one) => one.site))) {
          load(all.filter((one) => one.site === site)).catch(() => {});
        }
      });
    }
    waiting.add(button);
  }

  // A Follow waits in this tab's storage, and the address that the sign-in leads back to names it.
  // It takes both, so neither a link nor a sign-in that began elsewhere can cause a follow.
  function signIn({ site, user, item, viewer }) {
    let back = location.pathname + location.search;
    if (item.shown === "none") {
      const name = Math.random().toString(36).slice(2);
      try {
        sessionStorage[INTENT] = JSON.stringify({ name, site, user, viewer, at: Date.now() });
        back += `${location.search ? "&" : "?"}follows-press=${name}`;
      } catch {}
    }
    const next = encodeURIComponent(back + location.hash);
    const url = signInUrl ?? `${site}sign-in`;
    location.assign(url.includes("{next}") ? url.replace("{next}", next) : `${url}${url.includes("?") ? "&" : "?"}next=${next}`);
  }

  function takeIntent() {
    const name = location.search.match(PRESS_IN_ADDRESS)?.[1];
    if (!name) return;
    history.replaceState(history.state, "", location.pathname + location.search.replace(PRESS_IN_ADDRESS, "") + location.hash);
    try {
      const kept = JSON.parse(sessionStorage[INTENT]);
      sessionStorage.removeItem(INTENT);
      if (kept.name === name && Date.now() - kept.at < INTENT_MS) return kept;
    } catch {}
  }

  function goOn(site) {
    const button = intent?.site === site && buttonsOf(site).find((one) => one.user === intent.user && one.item);
    if (!button) return;
    const { viewer } = intent;
    intent = undefined;
    if (button.viewer && button.item.shown === "none" && button.item.state !== "self") button.press(viewer ?? button.viewer);
  }

  class FollowButton extends HTMLElement {
    static observedAttributes = ["user", "count"];
    #button; #count; #status; #slot;

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [styles];
      const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
      this.#slot = add(root, "slot");
      this.#button = add(root, "button", { part: "button", type: "button", hidden: true });
      add(this.#button, "span");
      add(this.#button, "i");
      this.#count = add(root, "span", { part: "count", hidden: true });
      this.#status = add(root, "span", { part: "status", role: "status" });
      // The second half of a double-click would undo the first.
      this.#button.addEventListener("click", (event) => event.detail > 1 || this.press());
    }

    get user() { return this.getAttribute("user")?.trim(); }
    get site() { return new URL(this.getAttribute("site") ?? home, document.baseURI).href; }

    connectedCallback() { connected.add(this); loadSoon(this); }
    disconnectedCallback() { connected.delete(this); }
    attributeChangedCallback() { this.item = undefined; loadSoon(this); }

    draw(item) {
      this.item = item;
      this.#slot.hidden = true;
      this.#button.hidden = !item;
      this.#count.hidden = !(item?.followers && this.hasAttribute("count"));
      if (!item) return;
      this.setAttribute("state", item.state);
      const { language, direction, viewer } = viewers.get(this.site);
      this.viewer = viewer;
      for (const part of [this.#button, this.#count, this.#status]) Object.assign(part, { lang: language, dir: direction });
      this.#button.className = item.undo ? "plain undo" : ["self", "blocking"].includes(item.state) ? "plain" : "";
      this.#button.firstChild.textContent = item.label;
      this.#button.lastChild.textContent = item.undo;
      this.#button.ariaLabel = item.action;
      this.#count.textContent = item.followers;
    }

    async press(viewer = this.viewer) {
      const { item, site } = this;
      if (!item || this.#button.ariaDisabled) return;
      if (item.state === "self") return location.assign(`${site}settings`);
      if (item.question && !confirm(item.question)) return;
      this.#button.ariaDisabled = "true";
      this.#say("");
      try {
        await this.#change(item, viewer, site);
      } catch (failure) {
        const { failures } = viewers.get(site);
        this.#say(failures[failure.status ? failure.code : "unreachable"] ?? failures.other, "failure");
      }
      this.#button.ariaDisabled = null;
    }

    async #change({ state, shown }, viewer, site) {
      // Someone else may have signed in meanwhile, in another tab.
      token = undefined;
      if (!viewer) {
        await load(buttonsOf(site));
        if (!this.item || this.item.state === "self") return;
        if (!(viewer = this.viewer)) return signIn(this);
      }
      // A number above 2^53 would be rounded to somebody else's id.
      const id = this.item.id_text;
      const send = () => call(site, "buttons", "POST", { user_id: id, shown, viewer });
      let reply = await send();
      if (reply.status === 401) return signIn(this);
      if (!reply.items) {
        await load(buttonsOf(site));
        if (this.viewer !== viewer) throw { status: 409, code: "other-viewer" };
        // The same person has signed in again, and the buttons have their new token now.
        if (reply.code === "csrf") reply = await send();
        if (!reply.items) throw reply;
      }
      show(site, [this.user], reply);
      const now = this.item;
      this.#say(now?.news ?? "");
      if (now && now.state !== state) {
        const detail = { id: Number.isSafeInteger(now.id) ? now.id : id, user: this.user, state: now.state, following: now.state === "following", followers_count: now.followers_count };
        this.dispatchEvent(new CustomEvent("follows:change", { bubbles: true, composed: true, detail }));
      }
    }

    #say(message, kind = "") {
      this.#status.className = kind;
      this.#status.textContent = message;
    }
  }

  customElements.define("follow-button", FollowButton);
  // A page that comes back from the browser's cache shows the present, and whoever is signed in now.
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    token = undefined;
    connected.forEach(loadSoon);
  });
})();
