from follows.db.models import db
from follows.factory import create_app
from follows.settings import Settings
from tests.support.rig import be_patient
from tests.support.site import Site


def test_two_sites_share_one_redis_and_both_stay_warm(tmp_path, redis_server, monkeypatch):
    be_patient(monkeypatch)
    apps = [create_app(Settings(tmp_path / name, redis_url=redis_server.url)) for name in "ab"]
    one, two = (Site(app, "warm", redis_server) for app in apps)
    ada, ben = one.person("Ada"), one.person("Ben")
    cy, di = two.person("Cy"), two.person("Di")

    ada.follow(ben)
    di.follow(cy)

    for _ in range(2):
        one.keep_up()
        assert [fan["name"] for fan in ben.read("/users/2/followers")["items"]] == ["Ada"]
        assert di.list("followers") == []
        two.keep_up()
        assert [fan["name"] for fan in cy.read("/users/1/followers")["items"]] == ["Di"]
        assert ada.list("followers") == []
    assert len(redis_server.call("KEYS", "*:marker")) == 2
    for site in (one, two):
        assert site.differences() == []
        site.run(lambda: db.engine.dispose())
        site.app.extensions["follows.cache"].client.close()
