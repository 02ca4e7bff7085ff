"""One exchange with a real receiver."""

import base64
import ssl
import subprocess
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from follows.webhooks import addresses, posting
from follows.webhooks.deliveries import Delivery
from tests.support import programs
from tests.support.receiver import Receiver, hang, hang_up, status, trickle

SECRET = "whsec_" + base64.b64encode(b"s" * 32).decode()


def failure_of(receiver, url=None, times=1):
    receiver.secret = SECRET
    with closing(posting.Poster(url or receiver.url, SECRET)) as poster:
        return [poster.deliver(Delivery(f"msg_{n}", b'{"data": {}}')) for n in range(times)][-1]


def post(*args, **options):
    failure = failure_of(*args, **options)
    return failure and failure.error


def after_hints(handler):
    handler.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" * 2)
    return status(200)(handler)


def garbage(handler):
    handler.close_connection = True
    handler.wfile.write(b"password=hunter2\r\n")


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (status(200), None),
        (after_hints, None),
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


@pytest.mark.parametrize(
    ("header", "seconds"), [("120", 120), ("a date", 600), ("soon", 0), ("-5", 0), ("", 0)]
)
def test_retry_after_is_read_as_seconds_or_a_date(receiver, header, seconds):
    if header == "a date":
        header = formatdate(time.time() + seconds, usegmt=True)
    receiver.answer = status(429, **{"Retry-After": header})

    assert failure_of(receiver).wait_seconds == pytest.approx(seconds, abs=20)


def test_a_url_is_sent_percent_encoded(receiver):
    post(receiver, addresses.checked(f"{receiver.url}/é x%2F?q=ü#fragment"))

    assert receiver.tries[0].path == "/hook/%C3%A9%20x%2F?q=%C3%BC"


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
    monkeypatch.setattr(posting, "DEADLINE_SECONDS", 1)
    receiver.answer = answer
    began = time.monotonic()

    assert post(receiver) == error
    assert time.monotonic() - began < 10


def test_a_connection_is_used_again_unless_the_receiver_ends_it(receiver):
    receiver.script = [status(200), after_hints, status(200, Connection="close")]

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
