"""Makes a portrait of an upload. Only pixels are kept: it is decoded and written anew."""

import subprocess
import sys

from follows.accounts import picture_decoder as decoder
from follows.errors import Invalid, TooLarge
from follows.i18n import _
from follows.store.heavy import HeavyWork

MOST_BYTES = 20 * 1024 * 1024
MOST_SECONDS = 20

_PICTURES = HeavyWork(at_once=1)


def as_portrait(data: bytes) -> bytes:
    if len(data) > MOST_BYTES:
        raise TooLarge(
            "too-large", _("A portrait can be at most {most} MB.", most=MOST_BYTES >> 20)
        )
    command = [sys.executable, "-P", decoder.__file__]
    try:
        with _PICTURES.turn():
            done = subprocess.run(command, input=data, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise _refusal(decoder.TOO_INTRICATE) from None
    refusals = (decoder.NOT_A_PICTURE, decoder.TOO_MANY_PIXELS, decoder.TOO_INTRICATE)
    if done.returncode in refusals or done.returncode < 0:
        raise _refusal(done.returncode)
    if done.returncode:
        raise RuntimeError(f"The picture decoder failed: {done.stderr.decode(errors='replace')}")
    return done.stdout


def _refusal(status: int) -> Invalid:
    if status == decoder.NOT_A_PICTURE:
        message = _("That file is not a JPEG, PNG, WebP or GIF picture, or it is damaged.")
        return Invalid("portrait", "not-an-image", message)
    message = _(
        "That picture is damaged, or too large to read as it was saved. Scale it down first."
    )
    if status == decoder.TOO_MANY_PIXELS:
        message = _(
            "A picture can have at most {most} million pixels, or {most_jpeg} million as a JPEG. "
            "Scale it down first.",
            most=decoder.MOST_PIXELS // 10**6,
            most_jpeg=decoder.MOST_JPEG_PIXELS // 10**6,
        )
    return Invalid("portrait", "too-many-pixels", message)
