"""What a phone's 360 pixels crowd."""

import pytest

PHONE = {"width": 360, "height": 740}
# How far an element's text is from its nearer side, and on how many lines it stands.
MEASURE = """(box) => {
  const range = document.createRange();
  range.selectNodeContents(box);
  const text = range.getBoundingClientRect(), around = box.getBoundingClientRect();
  return {
    margin: Math.min(text.left - around.left, around.right - text.right),
    lines: new Set([...range.getClientRects()].map((line) => line.top)).size,
    starts_inside: text.left >= around.left - 1,
  };
}"""


@pytest.fixture
def site(make_site):
    return make_site(site_name="The Northern Birdwatchers’ Society")


@pytest.mark.parametrize("locale", ["en", "es", "ar"])
def test_a_long_handle_a_long_label_and_the_sites_name_fit(site, alice, open_tab, locale):
    site.person("Wanda", handle="w" * 30, private=True)

    page = open_tab("/users?q=wanda", alice, viewport=PHONE, locale=locale)

    assert page.locator(".person .at").evaluate(MEASURE)["lines"] == 1
    label = page.locator(".person .follow button").evaluate(MEASURE)
    assert (label["margin"] >= 8, label["lines"] <= 2) == (True, True)
    assert page.locator(".brand > :last-child").evaluate(MEASURE)["starts_inside"]
