"""A client that `openapi-python-client` makes from /openapi.json."""

import importlib
import json
import re
import shlex
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from typing import get_type_hints
from urllib.parse import parse_qsl

import httpx
import pytest

from follows.accounts import keys
from follows.db import audit
from tests.support import shown_replies
from tests.support.pictures import picture

pytestmark = pytest.mark.slow

CALL = re.compile(r"^(TOKEN=\$\()?(?:AS=(\S+) )?(KEY=\$TOKEN )?api ([^|\n]+)", re.MULTILINE)


class Generated:
    def __init__(self, site, document):
        self.site, self.paths = site, document["paths"]

    def module(self, name):
        return importlib.import_module(f"follows_client.{name}")

    def call(self, method, target, body=None, key=None, headers=None):
        """Finds the generated function for a call as curl would make it. Returns the reply."""
        path, _, query = target.partition("?")
        operation, arguments = self._operation(method, path)
        name = operation["operationId"].replace(".", "_")
        function = self.module(f"api.{operation['tags'][0]}.{name}").sync_detailed
        types = get_type_hints(function)
        for parameter, value in parse_qsl(query):
            arguments[parameter] = value.split(",") if parameter == "ids" else value
        if body is not None:
            is_json = isinstance(body, str)
            arguments["body"] = types["body"].from_dict(json.loads(body)) if is_json else body
        client = self.module("client").AuthenticatedClient(
            "http://localhost",
            key or self.site.service.key,
            headers=headers or {},
            httpx_args={"transport": httpx.WSGITransport(self.site.app)},
            raise_on_unexpected_status=True,
        )
        with client:
            return function(client=client, **arguments).parsed

    def _operation(self, method, path):
        # The template with the most fixed text wins, as `/users/batch` does over `/users/{id}`.
        for template in sorted(self.paths, key=lambda one: -len(re.sub("{.*?}", "", one))):
            found = re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", template), path)
            if found and method.lower() in self.paths[template]:
                return self.paths[template][method.lower()], found.groupdict()
        raise LookupError(f"{method} {path}")


@pytest.fixture
def generated(site, tmp_path, monkeypatch):
    document = site.visitor.read("/openapi.json")
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    options = "--path openapi.json --config config.json --meta none --output-path follows_client"
    generator = Path(sys.executable).with_name("openapi-python-client")
    done = subprocess.run(
        [generator, "generate", *options.split(), "--fail-on-warning"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    monkeypatch.syspath_prepend(tmp_path)
    return Generated(site, document)


def test_it_makes_the_guides_calls_uploads_a_portrait_and_reads_a_new_event(generated):
    token, calls = None, 0
    _, key = generated.site.run(keys.create_service, audit.COMMAND_LINE, "app", external_ids=True)
    for commands, shown in shown_replies.examples():
        replies = []
        for keeps_token, acting_for, with_token, words in CALL.findall(commands):
            headers = {"Follows-Act-As": acting_for} if acting_for else {}
            reply = generated.call(
                *shlex.split(words), key=token if with_token else key, headers=headers
            )
            calls += 1
            if keeps_token:
                token = reply.token
            elif reply is not None:
                replies.append(reply.to_dict())
        if replies:
            shown_replies.require_as_shown(replies, shown)
    assert calls > 30

    file = generated.module("types").File(BytesIO(picture()))
    assert generated.call("PUT", "/users/1/portrait", file).portrait_url
    assert generated.call("GET", "/users/1/portrait").payload.read().startswith(b"RIFF")

    events = generated.call("GET", "/events")
    assert events.items[0].created_at.tzinfo
    later = events.to_dict()
    later["items"][0] |= {"type": "poke.created", "reason": "whim", "poker_id": 1}
    assert type(events).from_dict(later).items[0].type_ == "poke.created"
