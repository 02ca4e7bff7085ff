import socket
import struct
import threading
from urllib.parse import urlsplit

from werkzeug.wsgi import ClosingIterator

from tests.support.loopback import served


def test_a_reply_is_closed_although_the_client_resets_the_connection():
    reset, closed = threading.Event(), threading.Event()

    def body():
        yield b"all of it"
        reset.wait(20)

    def app(_environ, start_response):
        start_response("200 OK", [("Content-Length", "9")])
        return ClosingIterator(body(), closed.set)

    with served(app) as url:
        with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as client:
            client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            received = b""
            while not received.endswith(b"all of it"):
                received += client.recv(1000)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        reset.set()

        assert closed.wait(10)
