"""A host whose handler notes each call in a file. It raises once, and hangs once."""

import os
import time
from pathlib import Path

from flask import Flask, current_app

from follows.host import Follows, Person
from follows.settings import Settings

FOLDER = Path(os.environ["HOME"])
RAISES_ON, HANGS_ON = 5, 20

app = Flask(__name__)
settings = Settings(FOLDER / "site", os.environ["SQL"])
social = Follows(app, identify=lambda: None, sign_in_url="/login", settings=settings, id_type=int)


@social.on_event("follow.created")
def note(event):
    assert current_app.name == __name__
    calls = FOLDER / "calls"
    with calls.open("a") as file:
        file.write(f"{event.follower_id} {os.getpid()}\n")
    callers = [line.split()[0] for line in calls.read_text().splitlines()]
    is_first_try = callers.count(str(event.follower_id)) == 1
    if is_first_try and event.follower_id == RAISES_ON:
        raise ConnectionError("The mail server is away")
    if is_first_try and event.follower_id == HANGS_ON:
        time.sleep(60)


@app.post("/follow/<int:fan>")
def follow(fan):
    return social.follow(Person(fan, "Fan"), Person(0, "Star"))


@app.get("/")
def home():
    return "This page does not use Follows."
