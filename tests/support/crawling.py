"""Finds a site's pages by their links, and on each page every way to send a form."""

import re
from collections import Counter
from urllib.parse import parse_qsl, urljoin, urlsplit

from werkzeug.exceptions import HTTPException

# `senders` numbers the elements that match this, so that a browser can find the same ones.
CANDIDATES = "form, button, input[type=submit]"
# Lists link to one another in many orders and filters, which have the same forms.
_MOST_QUERIES_OF_A_PATH = 3


def pages(app, browser, unlinked):
    """Yields each page's address and reply. Routes without parameters are tried unlinked too."""
    plain = sorted(rule.rule for rule in app.url_map.iter_rules() if not rule.arguments)
    waiting, seen, visits = [(path, True) for path in ["/", *unlinked]], set(), Counter()
    waiting += [(path, False) for path in plain]
    for address, is_linked in waiting:
        path = urlsplit(address).path
        if (address, is_linked) in seen or visits[path] >= _MOST_QUERIES_OF_A_PATH:
            continue
        seen.add((address, is_linked))
        reply = browser.open("GET", address, follow_redirects=True)
        if not is_linked and (reply.status_code >= 400 or reply.history):
            continue
        seen.add((address, True))
        visits[path] += 1
        yield address, reply
        for link in reply.page.select("a[href]") if reply.mimetype == "text/html" else ():
            target = urlsplit(urljoin(address, link["href"]))._replace(fragment="")
            if not target.netloc and not link.has_attr("download"):
                waiting.append((target.geturl(), True))


def senders(app, page, address):
    """By what it does, the number of the first button that does it.

    A form that has no button, and is sent by Enter, stands for itself.
    """
    candidates, found = page.select(CANDIDATES), {}
    buttons = [(n, one, _form_of(one, page)) for n, one in enumerate(candidates) if _submits(one)]
    with_a_button = {id(form) for _, _, form in buttons}
    alone = [
        (n, one, one)
        for n, one in enumerate(candidates)
        if one.name == "form" and id(one) not in with_a_button and not one.has_attr("hidden")
    ]
    for number, sender, form in buttons + alone:
        if form is not None:
            found.setdefault(_what_it_does(app, sender, form, address), number)
    return found


def _submits(element):
    is_button = element.name != "form" and element.get("type", "submit") == "submit"
    return is_button and not {"disabled", "hidden"} & {*element.attrs}


def _form_of(button, page):
    return page.find(id=button["form"]) if button.has_attr("form") else button.find_parent("form")


def _what_it_does(app, sender, form, address):
    """The same for the buttons of all rows of a list, and of all tabs of a profile."""
    action = urlsplit(urljoin(address, sender.get("formaction") or form.get("action", "")))
    query = dict(parse_qsl(action.query))
    override = form.find("input", attrs={"name": "_method"})
    method = sender.get("formmethod") or form.get("method", "get")
    method = query.get("_method") or (override["value"] if override else method.upper())
    try:
        route = app.url_map.bind("").match(action.path, method)[0]
    except HTTPException:
        route = action.path
    label = "" if sender is form else re.sub(r"\d+( \w+)?", "N", sender.get_text(" ", strip=True))
    # The buttons of one form that differ only in their value, such as a language, count as one.
    if sender.has_attr("name") and not sender.has_attr("form") and not sender.has_attr("class"):
        label = ""
    place = "profile" if "tab" in query else query.get("place", "")
    return " ".join(filter(None, (method, route, place, label and f"“{label}”")))
