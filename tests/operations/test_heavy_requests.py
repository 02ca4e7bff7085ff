"""Promise 8: heavy requests leave memory and threads for the others."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests

from tests.operations.live import Api, descendants
from tests.support.clients import PASSWORD
from tests.support.pictures import picture
from tests.support.processes import Served

pytestmark = pytest.mark.slow


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def test_a_worker_stays_under_400_mb_whatever_is_uploaded():
    progressive = picture("JPEG", (8000, 8000), progressive=True, subsampling=0)
    long = picture() + bytes(19 * 2**20)
    with Served("--no-redis", workers=1) as server, ThreadPoolExecutor(24) as pool:
        api = Api(server.url, server.run("key", "create", "tests"))
        url = f"{server.url}/users/{api.new_user()}/portrait"
        [worker] = descendants(server.process.pid)

        def upload(data):
            return requests.put(url, data, headers=api.headers | {"Content-Type": "image/jpeg"})

        replies = [*pool.map(upload, [progressive] * 4), *pool.map(upload, [long] * 24)]

        assert peak_megabytes(worker) < 400
        assert {reply.json()["code"] for reply in replies[:4]} <= {"too-many-pixels", "busy"}
        assert {reply.status_code for reply in replies[4:]} == {200, 503}
        assert upload(long).status_code == 200


def test_a_worker_does_not_keep_the_memory_of_each_password_that_it_hashed():
    with Served("--no-redis", workers=1) as server, ThreadPoolExecutor(16) as pool:
        [worker] = descendants(server.process.pid)

        def sign_up(number):
            form = requests.get(f"{server.url}/sign-up")
            headers = {"X-CSRF-Token": form.json()["csrf_token"]}
            person = {"name": f"Person {number}", "password": PASSWORD}
            return requests.post(form.url, json=person, headers=headers, cookies=form.cookies)

        assert {reply.status_code for reply in pool.map(sign_up, range(16))} == {201}
        assert peak_megabytes(worker) < 200
