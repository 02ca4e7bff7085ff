import subprocess

import pytest

from follows.cache import markers
from follows.cache.client import Client
from follows.errors import SetupError
from tests.support import programs, servers
from tests.support.clusters import RedisCluster, Sentinels
from tests.support.rig import be_patient, rigged


@pytest.mark.parametrize(
    "url",
    [
        "http://:secret@127.0.0.1",
        "redis://:secret@127.0.0.1:port",
        "redis://:secret@127.0.0.1:1,127.0.0.1:2",
        "redis://:secret@127.0.0.1:1?colour=red",
        "redis+cluster://:secret@",
        "redis+cluster://:secret@127.0.0.1:1,",
        "redis+cluster://:secret@127.0.0.1:99999",
        "redis+cluster://:secret@127.0.0.1:1/3",
        "redis+cluster://:secret@127.0.0.1:1?colour=red",
        "redis+sentinel://:secret@127.0.0.1:1",
        "redis+sentinel://:secret@127.0.0.1:1/main/first",
    ],
)
def test_a_wrong_url_is_named_without_its_password(url):
    with pytest.raises(SetupError, match="REDIS_URL") as caught:
        Client(url)

    assert "secret" not in caught.value.message


@pytest.mark.parametrize("form", ["redis+cluster://{}", "redis+sentinel://{}/main"])
def test_a_site_starts_and_serves_while_none_of_the_hosts_answers(site, form, caplog):
    hosts = f":secret@127.0.0.1:{servers.free_port()},127.0.0.1:{servers.free_port()}"
    with rigged(site.app, form.format(hosts)) as rig:
        rig.follow(2, 1)

        assert rig.followers(1) == [2]
    assert caplog.text.count("Redis is unavailable") == 1
    assert "secret" not in caplog.text


@pytest.mark.slow
def test_sentinel_takes_two_passwords_and_a_database_number(site, monkeypatch, caplog):
    be_patient(monkeypatch)
    with Sentinels(count=1) as sentinels:
        with rigged(site.app, sentinels.url.replace("/main", "/main/3")) as rig:
            rig.warm(1)
        assert list(sentinels.primary().call("INFO", "keyspace")) == ["db3"]

        with rigged(site.app, sentinels.url.replace("/main", "/other")) as rig:
            assert rig.marker() is None
        assert "no primary named other" in caplog.text


@pytest.mark.slow
def test_a_cluster_spreads_users_over_its_nodes_and_outlasts_a_frozen_one(site, monkeypatch):
    with RedisCluster(replicas=0) as cluster:
        with monkeypatch.context() as patch:
            be_patient(patch)
            with rigged(site.app, cluster.url) as rig:
                fans = rig.site.crowd(20)
                for fan in fans:
                    rig.follow(fan, 1)
                rig.warm(1)
                assert len(markers.read_all(rig.client)) == 16
                assert all(node.call("KEYS", "*:user:*") for node in cluster.nodes)

        with rigged(site.app, cluster.url) as rig:
            cluster.nodes[0].freeze()
            rig.follow(2, 1)

            assert rig.followers(1) == [2]
            servers.wait_until(lambda: 0 < len(markers.read_all(rig.client)) < 16)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["redis", "cluster", "sentinel"])
def test_tls_is_used_and_the_certificate_is_checked(site, tmp_path, monkeypatch, kind):
    be_patient(monkeypatch)
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    openssl = [programs.require("openssl"), *request.split(), *files]
    subprocess.run(openssl, check=True, capture_output=True)
    tls = (str(certificate), str(key))
    server = {
        "redis": lambda: servers.Redis(tls=tls),
        "cluster": lambda: RedisCluster(primaries=1, replicas=0, tls=tls),
        "sentinel": lambda: Sentinels(count=1, tls=tls),
    }[kind]()

    with server:
        assert server.url.startswith("rediss")
        trusting = f"{server.url}{'&' if '?' in server.url else '?'}ssl_ca_certs={certificate}"
        with rigged(site.app, trusting) as rig:
            rig.warm(1)
            for _ in range(20):
                rig.client.close()
                assert rig.marker()
        with rigged(site.app, server.url) as rig:
            assert rig.marker() is None
