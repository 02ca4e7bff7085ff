import pytest

from benchmarks import real_graph as scoring

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("disguised", [False, True], ids=["plain", "disguised"])
def test_the_signal_finds_the_wave_and_hardly_any_real_account(site, real_graph, disguised):
    follows = scoring.read_follows(real_graph)
    added = list(scoring.wave(follows, famous=True, disguised=disguised))

    of_the_wave, of_the_real = site.run(scoring.flagged, follows, added)

    assert of_the_wave >= 0.95
    assert of_the_real < 0.01
