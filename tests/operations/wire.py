"""Clients that say exactly which bytes go to a server on loopback, and when."""

import http.client
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

from tests.support.processes import environment
from tests.support.servers import free_port, wait_until


def head(method, path, headers=None):
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost"]
    lines += [f"{name}: {value}" for name, value in (headers or {}).items()]
    return "\r\n".join([*lines, "", ""]).encode()


def with_length(method, path, headers, body):
    return head(method, path, headers | {"Content-Length": len(body)}) + body


def in_chunks(method, path, headers, body):
    pieces = [body[start : start + 23] for start in range(0, len(body), 23)]
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    return head(method, path, headers | {"Transfer-Encoding": "chunked"}) + chunks


def begin(port, data):
    """Sends `data`, and leaves the connection open. It takes in little until it is read."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 * 1024)
    client.settimeout(30)
    try:
        client.connect(("127.0.0.1", port))
        client.sendall(data)
    except OSError:
        client.close()
        raise
    return client


def reply_on(client):
    """The status and the body, or None and nothing if the server just hung up."""
    with closing(http.client.HTTPResponse(client)) as reply, suppress(ConnectionError):
        reply.begin()
        return reply.status, reply.read()
    return None, b""


def send_and_hang_up(port, data):
    with begin(port, data) as client:
        client.shutdown(socket.SHUT_WR)
        return reply_on(client)


@contextmanager
def gunicorn(env):
    """Yields its port."""
    port = free_port()
    options = ["--bind", f"127.0.0.1:{port}", "--threads", "4", "--graceful-timeout", "1"]
    command = [sys.executable, "-m", "gunicorn", *options, "follows.factory:create_app()"]

    def answers():
        with suppress(ConnectionError), begin(port, head("GET", "/healthz")) as client:
            return reply_on(client)[0] == 200

    with subprocess.Popen(command, env=environment(env), stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(answers, 120, "gunicorn")
            yield port
        finally:
            process.terminate()
