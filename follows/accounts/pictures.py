"""Makes a portrait of an upload. Only pixels are kept: it is decoded and written anew."""

import io
from contextlib import suppress

from PIL import Image, ImageOps

from follows.errors import Invalid, TooLarge

MOST_BYTES = 5 * 1024 * 1024
MOST_PIXELS = 16_000_000
# A JPEG is scaled down while it is decoded, so a phone's full-size photo costs little memory.
MOST_JPEG_PIXELS = 64_000_000
SIDE = 256
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


def as_portrait(data: bytes) -> bytes:
    if len(data) > MOST_BYTES:
        raise TooLarge("too-large", f"A portrait can be at most {MOST_BYTES // 2**20} MB.")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            most = MOST_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MOST_PIXELS
            if image.width * image.height > most:
                raise _too_many_pixels(most)
            image.draft("RGB", (2 * SIDE, 2 * SIDE))
            _turn_upright(image)
            square = ImageOps.fit(_in_colour(image), (SIDE, SIDE), Image.Resampling.LANCZOS)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_many_pixels(MOST_PIXELS) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        message = "That file is not a JPEG, PNG, WebP or GIF picture, or it is damaged."
        raise Invalid("portrait", "not-an-image", message) from None
    output = io.BytesIO()
    Image.frombytes(square.mode, square.size, square.tobytes()).save(output, "WEBP", quality=85)
    return output.getvalue()


def _turn_upright(image: Image.Image) -> None:
    image.load()
    # Pillow raises errors of many kinds on damaged metadata, which is dropped anyway.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)


def _in_colour(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        # A plain conversion would clip all but the darkest grey to white.
        image = image.point(lambda level: level / 256)
    return image if image.mode in ("RGB", "RGBA") else image.convert("RGBA")


def _too_many_pixels(most: int) -> Invalid:
    message = f"That picture has more than {most // 10**6} million pixels. Scale it down first."
    return Invalid("portrait", "too-many-pixels", message)
