"""Prints a service key, and a key and a session for each user id that it is given, as JSON.

It is run by each version's own Python, so it uses only what the release had.
"""

import json
import sys

from follows.accounts import keys, sign_in
from follows.db import audit
from follows.factory import create_app
from follows.web.auth import cookies

if __name__ == "__main__":
    user_ids = [int(argument) for argument in sys.argv[1:]]
    with create_app().test_request_context():
        made = {
            "service": keys.create_service(audit.COMMAND_LINE, "benchmark")[1],
            "keys": [keys.create_personal(i, "benchmark")[1] for i in user_ids],
            "cookie": cookies.full_name("session"),
            "sessions": [sign_in.without_proof(i).session for i in user_ids],
        }
    json.dump(made, sys.stdout)
