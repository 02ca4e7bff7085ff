"""The counters of all workers, and the site's gauges, in Prometheus's text format."""

import os

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from follows.common import metrics
from follows.operations.health import health


class _SiteGauges(Collector):
    def collect(self) -> list[GaugeMetricFamily]:
        now = health()
        gauges = [
            ("database_writable", "Whether the database takes writes", now.database_writable),
            ("worker_lag_seconds", "How long the oldest event has waited", now.worker_lag_seconds),
            ("worker_running", "Whether a worker holds the lease", now.worker_running),
            ("unfinished_jobs", "Background jobs not finished", now.unfinished_jobs),
        ]
        if now.redis != "off":
            gauges.append(("redis_up", "Whether Redis answers", now.redis == "up"))
        return [GaugeMetricFamily(f"follows_{name}", words, value) for name, words, value in gauges]


class _OfAllProcesses(Collector):
    def collect(self) -> list[Metric]:
        """Only ours: a host that mounts the site may keep its metrics in the same folder."""
        families = MultiProcessCollector(None).collect()  # type: ignore[no-untyped-call]
        return [family for family in families if family.name.startswith("follows_")]


def text(*more: Collector) -> bytes:
    registry = CollectorRegistry()
    if os.environ.get("PROMETHEUS_MULTIPROC_DIR"):
        registry.register(_OfAllProcesses())
    else:
        registry.register(metrics.REGISTRY)
    for collector in (_SiteGauges(), *more):
        registry.register(collector)
    return generate_latest(registry)
