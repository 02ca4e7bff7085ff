"""Any WSGI app on a loopback port, with no process to start."""

import threading
from contextlib import contextmanager

from werkzeug.serving import make_server

from follows.testing import closing_replies


@contextmanager
def served(app, port=0):
    server = make_server("127.0.0.1", port, closing_replies(app), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()
