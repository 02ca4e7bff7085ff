"""Which server holds each part: the only one, the one that Sentinel names, or a cluster's.

redis-py's own Sentinel and Cluster clients look for servers in the middle of a command, with a
timeout for each one they try. Here the worker looks, and a request never does.
"""

import re
from abc import ABC, abstractmethod
from typing import Any
from urllib.parse import unquote

from redis import RedisError
from redis.connection import parse_url
from redis.crc import key_slot

from follows.cache.nodes import FAULTS, Node
from follows.errors import SetupError
from follows.settings import ServerAddress, addresses

CLUSTER_PARTS = 16

_SEVERAL_HOSTS = re.compile(
    r"(?P<scheme>rediss?)\+(?P<kind>cluster|sentinel)://(?P<user>[^/?#]*@)?(?P<hosts>[^/?#]*)"
    r"/?(?P<path>[^?#]*)(?P<query>\?.*)?",
    re.IGNORECASE,
)


class Topology:
    def __init__(self, options: dict[str, Any], parts: int = 1) -> None:
        # The server of each part, or None where none is known.
        self.nodes: list[Node | None] = [Node(options)] * parts

    def refresh(self, doubtful: bool) -> None:
        """Asks who holds each part now. With `doubtful`, it asks another server than last time."""

    def close(self) -> None:
        for node in filter(None, self.nodes):
            node.close()


class _Discovered(Topology, ABC):
    """Its primaries are found by asking *guides*: the sentinels, or the cluster's listed nodes."""

    def __init__(
        self, options: dict[str, Any], parts: int, guides: dict[ServerAddress, Node]
    ) -> None:
        super().__init__(options, parts)
        self.nodes = [None] * parts
        self._options = options
        self._primaries: dict[ServerAddress, Node] = {}
        self._guides = list(guides.items())

    @abstractmethod
    def _locate(self, guide: Node, host: str) -> list[ServerAddress]:
        """Returns the primary of each part, as this server sees it."""

    def refresh(self, doubtful: bool) -> None:
        if doubtful:
            self._guides.append(self._guides.pop(0))
        for untried in reversed(range(len(self._guides))):
            (host, _), guide = self._guides[0]
            try:
                self._move_to(self._locate(guide, host))
                return
            except FAULTS:
                self._guides.append(self._guides.pop(0))
                # With no guide, the servers that are known may well be right still.
                if not untried and not self._primaries:
                    raise

    def _move_to(self, located: list[ServerAddress]) -> None:
        earlier = self._primaries
        self._primaries = {
            address: earlier.get(address) or _node_at(address, self._options)
            for address in set(located)
        }
        self.nodes = [self._primaries[address] for address in located]
        for address in earlier.keys() - self._primaries:
            earlier[address].close()

    def close(self) -> None:
        super().close()
        for _, guide in self._guides:
            guide.close()


class _Sentinel(_Discovered):
    def __init__(self, options: dict[str, Any], sentinels: list[ServerAddress], name: str) -> None:
        own = {key: options.pop(f"sentinel_{key}", None) for key in ("username", "password")}
        guides = {address: _node_at(address, options | own | {"db": 0}) for address in sentinels}
        super().__init__(options, 1, guides)
        self._name = name

    def _locate(self, guide: Node, host: str) -> list[ServerAddress]:
        found = guide.ask("SENTINEL", "get-master-addr-by-name", self._name)
        if not found:
            raise RedisError(f"Sentinel knows no primary named {self._name}. Check REDIS_URL.")
        return [(found[0].decode(), int(found[1]))]


class _Cluster(_Discovered):
    def __init__(self, options: dict[str, Any], seeds: list[ServerAddress]) -> None:
        guides = {address: _node_at(address, options) for address in seeds}
        super().__init__(options, CLUSTER_PARTS, guides)

    def _locate(self, guide: Node, host: str) -> list[ServerAddress]:
        ranges = guide.ask("CLUSTER", "SLOTS")
        located = []
        for slot in (key_slot(b"%d" % part) for part in range(CLUSTER_PARTS)):
            primary = next((found[2] for found in ranges if found[0] <= slot <= found[1]), None)
            if primary is None:
                raise RedisError(f"No node of the cluster holds slot {slot}.")
            # A node that does not know its own address leaves it out.
            located.append((primary[0].decode() if primary[0] else host, primary[1]))
        return located


def from_url(url: str) -> Topology:
    """Reads the URL, and connects to nothing yet."""
    try:
        if several := _SEVERAL_HOSTS.fullmatch(url):
            return _of_several_hosts(**several.groupdict(""))
        return Topology(parse_url(url))  # type: ignore[no-untyped-call]
    except (TypeError, RedisError):
        raise SetupError("REDIS_URL has an option after its ? that cannot be used.") from None
    except ValueError:
        raise SetupError(
            "REDIS_URL must be empty, or like redis://host:6379, unix:///path, "
            "redis+cluster://h1:6379,h2:6379 or redis+sentinel://h1:26379,h2:26379/name. "
            "For TLS, write rediss."
        ) from None


def _of_several_hosts(
    scheme: str, kind: str, user: str, hosts: str, path: str, query: str
) -> Topology:
    options = parse_url(f"{scheme}://{user}{query}")  # type: ignore[no-untyped-call]
    if kind.lower() == "cluster":
        if path not in ("", "0") or options.get("db"):
            raise SetupError("REDIS_URL cannot name a database on a cluster, which has only one.")
        return _Cluster(options, addresses(hosts, 6379))
    name, _, database = path.partition("/")
    if not name:
        raise SetupError("REDIS_URL must end with the name that Sentinel knows the primary by.")
    if database:
        options["db"] = int(database)
    return _Sentinel(options, addresses(hosts, 26379), unquote(name))


def _node_at(address: ServerAddress, options: dict[str, Any]) -> Node:
    return Node(options | {"host": address[0], "port": address[1]})
