"""Where the site listens, and the address to put in printed links."""

import errno
import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from follows.errors import SetupError
from follows.settings import Settings

_LAST_SERVED = "last-address"


class Address(NamedTuple):
    ip: str
    port: int

    @property
    def is_loopback(self) -> bool:
        return ipaddress.ip_address(self.ip).is_loopback

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.ip else socket.AF_INET

    @property
    def url(self) -> str:
        return (
            f"http://[{self.ip}]:{self.port}" if ":" in self.ip else f"http://{self.ip}:{self.port}"
        )

    def accepts_connections(self) -> bool:
        with socket.socket(self.family) as probe:
            probe.settimeout(1)
            return probe.connect_ex(self) == 0


DEFAULT = Address("127.0.0.1", 8000)


def resolved(host: str, port: int) -> Address:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise SetupError(f"--host {host!r} is not an address or a known host name.") from None
    # IPv4 first, as `localhost` has both and 127.0.0.1 is the one that people try.
    return Address(str(min(found, key=lambda entry: entry[0])[4][0]), port)


@contextmanager
def claimed(wanted: Address) -> Iterator[Address]:
    """Granian would share a port with another granian in silence, so it is checked here.

    The UDP port of the same number is held as a lock, against a server that is still starting.
    """
    with socket.socket(wanted.family, socket.SOCK_DGRAM) as lock:
        try:
            with socket.create_server(wanted, family=wanted.family) as probe:
                address = wanted._replace(port=probe.getsockname()[1])
                lock.bind(address)
        except OSError as error:
            raise SetupError(_why_not(wanted, error)) from None
        yield address


def remember(settings: Settings, address: Address) -> None:
    """For the links that other commands print. A site without a data directory does without."""
    with suppress(OSError):
        (settings.data_dir / _LAST_SERVED).write_text(address.url)


def of_site(settings: Settings) -> str:
    if settings.public_url:
        return settings.public_url
    try:
        return (settings.data_dir / _LAST_SERVED).read_text() or DEFAULT.url
    except OSError:
        return DEFAULT.url


def _why_not(address: Address, error: OSError) -> str:
    match error.errno:
        case errno.EADDRINUSE:
            return f"Port {address.port} is already in use. Choose another with --port."
        case errno.EACCES:
            return f"This user may not listen on port {address.port}. Choose another with --port."
        case errno.EADDRNOTAVAIL:
            return f"--host {address.ip} is not an address of this machine."
    return f"Cannot listen on {address.url}: {error.strerror}."
