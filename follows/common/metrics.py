"""Prometheus counters. With PROMETHEUS_MULTIPROC_DIR set, all workers add to the same totals."""

from prometheus_client import CollectorRegistry, Counter, Histogram

REGISTRY = CollectorRegistry()

REQUESTS = Counter(
    "follows_requests", "Requests answered", ["endpoint", "status"], registry=REGISTRY
)
LATENCY = Histogram(
    "follows_request_seconds",
    "Time taken to answer",
    ["endpoint"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5),
    registry=REGISTRY,
)
CACHE_HITS = Counter("follows_cache_hits", "Reads answered by Redis", registry=REGISTRY)
CACHE_MISSES = Counter("follows_cache_misses", "Reads that Redis left to SQL", registry=REGISTRY)
REDIS_ERRORS = Counter("follows_redis_errors", "Redis calls that failed", registry=REGISTRY)
