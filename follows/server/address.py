"""Where the site listens, and the address to put in printed links."""

import errno
import ipaddress
import socket
import sys
from contextlib import suppress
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


DEFAULT = Address("127.0.0.1", 8000)


def resolved(host: str, port: int) -> Address:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise SetupError(f"--host {host!r} is not an address or a known host name.") from None
    # IPv4 first, as `localhost` has both and 127.0.0.1 is the one that people try.
    return Address(str(min(found, key=lambda entry: entry[0])[4][0]), port)


def claimed(wanted: Address) -> socket.socket:
    """The listening socket. Clients that come while the site is starting wait in its backlog."""
    try:
        return socket.create_server(wanted, family=wanted.family)
    except OSError as error:
        raise SetupError(_why_not(wanted, error)) from None


def shared_out(listener: socket.socket, count: int) -> list[socket.socket]:
    """One for each process. From a single socket, one process often takes a whole burst of clients.

    Only Linux deals connections out among sockets. Another `serve` is still refused the port.
    """
    if sys.platform != "linux" or count == 1:
        return [listener] * count
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    where, family = listener.getsockname(), listener.family
    more = (socket.create_server(where, family=family, reuse_port=True) for _ in range(count - 1))
    return [listener, *more]


def of_listener(listener: socket.socket) -> Address:
    return Address(*listener.getsockname()[:2])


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
