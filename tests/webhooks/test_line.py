"""One exchange with a real receiver."""

import base64
import ssl
import subprocess
import time

import pytest

from follows.webhooks import line
from tests.support import programs
from tests.support.receiver import Receiver, hang, hang_up, status, trickle

SECRET = "whsec_" + base64.b64encode(b"s" * 32).decode()


def post(receiver, url=None, times=1):
    receiver.secret = SECRET
    sender = line.Line(url or receiver.url, SECRET)
    try:
        return [sender.post(f"msg_{n}", b'{"data": {}}') for n in range(times)][-1]
    finally:
        sender.close()


def garbage(handler):
    handler.close_connection = True
    handler.wfile.write(b"password=hunter2\r\n")


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (status(200), None),
        (status(299), None),
        (status(500), "HTTP 500"),
        (status(307, Location="/moved"), "HTTP 307, and redirects are not followed"),
        (hang_up, "The connection ended with no answer"),
        (garbage, "The answer was not HTTP"),
    ],
)
def test_only_a_2xx_is_a_success_and_nothing_is_tried_twice(receiver, answer, error):
    receiver.answer = answer

    assert post(receiver) == error
    assert len(receiver.tries) == 1


def test_a_receiver_that_is_down_is_named_as_such(receiver):
    receiver.stop()

    assert post(receiver) == "Connection refused"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (hang, "No answer within 1 s"),
        (trickle(b"HTTP/1.1 200 OK\r\nX-Slow: "), "No answer within 1 s"),
        (trickle(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n"), None),
    ],
)
def test_the_deadline_is_for_the_whole_exchange(receiver, monkeypatch, answer, error):
    monkeypatch.setattr(line, "DEADLINE_SECONDS", 1)
    receiver.answer = answer
    began = time.monotonic()

    assert post(receiver) == error
    assert time.monotonic() - began < 10


def test_a_connection_is_used_again_unless_the_receiver_ends_it(receiver):
    receiver.script = [status(200), status(200), status(200, Connection="close")]

    assert post(receiver, times=5) is None
    assert (len(receiver.tries), len(receiver.connections)) == (5, 2)


def test_credentials_in_the_url_are_sent(receiver):
    post(receiver, receiver.url.replace("//", "//ivy:p%40ss%C3%A9@") + "?token=t")

    [delivery] = receiver.tries
    assert delivery.path == "/hook?token=t"
    assert base64.b64decode(delivery.headers["authorization"][6:]).decode() == "ivy:p@ssé"


@pytest.mark.slow
def test_a_certificate_must_be_trusted(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=receiver"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(
        [programs.require("openssl"), *request.split(), *names], check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    with Receiver(tls) as receiver:
        assert post(receiver).startswith("The certificate was refused: self")
        assert receiver.tries == []

        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert post(receiver, times=2) is None
