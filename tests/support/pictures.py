import io

from PIL import Image


def picture(kind="PNG", size=(8, 8), mode="RGB", **options):
    file = io.BytesIO()
    Image.new(mode, size, "white" if mode == "1" else "teal").save(file, kind, **options)
    return file.getvalue()
