"""Makes a portrait of an upload. Only pixels are kept: it is decoded and written anew."""

import subprocess
import sys

from follows.errors import Invalid, TooLarge
from follows.store import picture_decoder as decoder
from follows.store.heavy import HeavyWork

MOST_BYTES = 20 * 1024 * 1024
MOST_SECONDS = 20

_PICTURES = HeavyWork("pictures", at_once=1)
_TOO_INTRICATE = (
    "too-many-pixels",
    "That picture is damaged, or too large to read as it was saved. Scale it down first.",
)
_REFUSALS = {
    decoder.NOT_A_PICTURE: (
        "not-an-image",
        "That file is not a JPEG, PNG, WebP or GIF picture, or it is damaged.",
    ),
    decoder.TOO_MANY_PIXELS: (
        "too-many-pixels",
        f"A picture can have at most {decoder.MOST_PIXELS // 10**6} million pixels, or "
        f"{decoder.MOST_JPEG_PIXELS // 10**6} million as a JPEG. Scale it down first.",
    ),
    decoder.TOO_INTRICATE: _TOO_INTRICATE,
}


def as_portrait(data: bytes) -> bytes:
    if len(data) > MOST_BYTES:
        raise TooLarge("too-large", f"A portrait can be at most {MOST_BYTES >> 20} MB.")
    command = [sys.executable, "-P", decoder.__file__]
    try:
        with _PICTURES.turn():
            done = subprocess.run(command, input=data, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise Invalid("portrait", *_TOO_INTRICATE) from None
    if done.returncode in _REFUSALS or done.returncode < 0:
        raise Invalid("portrait", *_REFUSALS.get(done.returncode, _TOO_INTRICATE))
    if done.returncode:
        raise RuntimeError(f"The picture decoder failed: {done.stderr.decode(errors='replace')}")
    return done.stdout
