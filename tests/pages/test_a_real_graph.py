import pytest

from follows.transfer.importing import import_graph
from follows.transfer.options import Options


@pytest.mark.slow
@pytest.mark.parametrize("cache", ["warm", "absent"])
def test_advogatos_figures_come_back_on_the_pages_and_through_json(site, real_graph):
    names = Options(names=real_graph / "ent.advogato.user.name")
    site.run(import_graph, real_graph / "out.advogato", names)

    for handle, figures in {"alan": (721, 92, 56), "fxn": (156, 785, 138)}.items():
        tabs = site.browser().page(f"/@{handle}").select(".tabs a")
        for tab, figure in zip(tabs, figures, strict=True):
            pages = list(site.visitor.walk(f"{tab['href']}?limit=300"))
            assert int(tab.b.text) == sum(len(page["items"]) for page in pages) == figure
    newest = [site.visitor.read(f"/users/{i}")["name"] for i in (93, 3643, 6515)]
    assert [name.text for name in site.browser().page("/@alan").select(".name")[:3]] == newest
