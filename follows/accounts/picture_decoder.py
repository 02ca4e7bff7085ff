"""A program that turns the picture on standard input into a square WebP on standard output.

What a picture costs cannot be told from its size: a progressive JPEG of 780 kB can take 400 MB, and
so can 64 kB of metadata. In a process of its own, the kernel sets the bound for every shape.
Pillow is imported inside the functions, so that the server can read the constants without it.
"""

from __future__ import annotations

import io
import resource
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

SIDE = 256
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
MOST_PIXELS = 16_000_000
# A JPEG is scaled down while it is decoded, so a phone's full-size photo costs little memory.
MOST_JPEG_PIXELS = 64_000_000
MOST_MEMORY_BYTES = 240 * 1024 * 1024

# Exit statuses. Python itself uses 1 and 2.
NOT_A_PICTURE, TOO_MANY_PIXELS, TOO_INTRICATE = 3, 4, 5

# Decoders report a lack of memory as damage. Up to this size, it cannot be memory.
_SURELY_FITS_PIXELS = 10_000_000


def main() -> int:
    from PIL import Image

    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
    pixels = 0
    try:
        image = Image.open(io.BytesIO(sys.stdin.buffer.read()), formats=FORMATS)
        pixels = image.width * image.height
        most = MOST_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MOST_PIXELS
        # Cameras count whole millions, so a photo of "64 MP" has 64.14.
        if pixels // 10**6 > most // 10**6:
            return TOO_MANY_PIXELS
        square = _square(image)
    except Image.DecompressionBombError:
        return TOO_MANY_PIXELS
    except MemoryError:
        return TOO_INTRICATE
    except Exception:
        # Pillow raises errors of many kinds on a damaged file.
        return TOO_INTRICATE if pixels > _SURELY_FITS_PIXELS else NOT_A_PICTURE
    pixels_only = Image.frombytes(square.mode, square.size, square.tobytes())
    pixels_only.save(sys.stdout.buffer, "WEBP", quality=85)
    return 0


def _square(image: Image.Image) -> Image.Image:
    from PIL import Image, ImageCms, ImageOps

    image.draft("RGB", (2 * SIDE, 2 * SIDE))
    image.load()
    square = ImageOps.fit(_scalable(image), (SIDE, SIDE), Image.Resampling.LANCZOS)
    # Damaged metadata is no reason to refuse a picture.
    with suppress(Exception):
        ImageOps.exif_transpose(square, in_place=True)
    with suppress(ImageCms.PyCMSError):
        square = _in_srgb(square, image.info.get("icc_profile"))
    return square if square.mode == "RGBA" else square.convert("RGB")


def _scalable(image: Image.Image) -> Image.Image:
    if image.mode in ("I;16", "I"):
        # A plain conversion would clip all but the darkest grey to white.
        return image.point(lambda level: level / 256).convert("L")
    return image if image.mode in ("RGB", "RGBA", "L", "CMYK") else image.convert("RGBA")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """The profile is not kept, and without one a browser takes the colours for sRGB."""
    from PIL import ImageCms

    if not profile:
        return image
    mode, srgb = "RGBA" if image.mode == "RGBA" else "RGB", ImageCms.createProfile("sRGB")
    return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode) or image


if __name__ == "__main__":
    sys.exit(main())
