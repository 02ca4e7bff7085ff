import io
import random
import struct

import pytest
from PIL import Image, ImageCms
from urllib3 import encode_multipart_formdata

from tests.support.clients import refusal
from tests.support.pictures import picture


def upload(client, data):
    return client.open("PUT", "/users/1/portrait", data=data, content_type="image/png")


@pytest.mark.every_database
def test_a_portrait_is_made_square_and_loses_its_metadata(site, alice):
    exif = Image.Exif()
    exif[0x010F] = "Secret camera"

    url = upload(site.service, picture("JPEG", (900, 300), exif=exif)).json["portrait_url"]

    stored = site.visitor.get(url).data
    with Image.open(io.BytesIO(stored)) as image:
        assert (image.format, image.size) == ("WEBP", (256, 256))
    assert b"Secret" not in stored
    assert alice.read("/users/1")["portrait_url"] == url


def shade_at(site, reply, place):
    with Image.open(io.BytesIO(site.visitor.get(reply.json["portrait_url"]).data)) as image:
        return image.convert("L").getpixel(place)


def test_a_photo_with_damaged_metadata_is_taken_and_turned_upright(site, alice):
    turned = struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 4, b"abc")
    header = b"Exif\0\0II*\0"
    photo, file = Image.new("L", (64, 64)), io.BytesIO()
    photo.paste(255, (0, 0, 32, 64))
    tags = struct.pack("<IH", 8, 2) + turned + resolution_as_text + bytes(4)
    photo.save(file, "JPEG", exif=header + tags)

    assert upload(alice, picture(exif=header)).status_code == 200
    assert shade_at(site, upload(alice, file.getvalue()), (250, 5)) > 240


def test_a_16_bit_grey_picture_keeps_its_shade(site, alice):
    file = io.BytesIO()
    Image.new("I;16", (8, 8), 100 * 256).save(file, "PNG")

    assert shade_at(site, upload(alice, file.getvalue()), (5, 5)) == pytest.approx(100, abs=3)


def display_p3():
    """The sRGB profile with the primaries of Display P3, which has the same tone curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        [at] = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, at + 8, *(round(part * 65536) for part in xyz))
    return bytes(profile)


@pytest.mark.parametrize(
    ("profile", "seen"),
    [(display_p3(), (255, 0, 0)), (b"damaged", (234, 51, 35))],
    ids=["Display P3", "damaged"],
)
def test_a_photo_keeps_the_colours_that_its_profile_gives(site, alice, profile, seen):
    file = io.BytesIO()
    Image.new("RGB", (64, 64), (234, 51, 35)).save(file, "JPEG", quality=98, icc_profile=profile)

    stored = site.visitor.get(upload(alice, file.getvalue()).json["portrait_url"]).data

    with Image.open(io.BytesIO(stored)) as image:
        assert image.getpixel((9, 9)) == pytest.approx(seen, abs=8)


@pytest.mark.slow
@pytest.mark.parametrize("progressive", [False, True])
def test_a_phones_photo_of_more_than_10_mb_is_taken(alice, progressive):
    file, size = io.BytesIO(), (4032, 3024)
    noise = Image.frombytes("L", size, random.Random(0).randbytes(size[0] * size[1]))
    noise.convert("RGB").save(file, "JPEG", quality=96, progressive=progressive)
    assert file.tell() > 10**7
    form, kind = encode_multipart_formdata({"portrait": ("me.jpg", file.getvalue())})

    assert alice.post("/users/1/portrait", data=form, content_type=kind).status_code == 200


@pytest.mark.parametrize("label", ["application/octet-stream", "application/x-www-form-urlencoded"])
def test_a_large_portrait_is_taken_however_it_is_labelled(alice, label):
    data = picture() + bytes(2 * 2**20)

    assert alice.open("PUT", "/users/1/portrait", data=data, content_type=label).status_code == 200


def test_a_portrait_can_come_from_a_form_and_be_removed(site, alice):
    alice.browser().post("/users/1/portrait", portrait=(io.BytesIO(picture("GIF")), "me.gif"))
    assert site.browser().page("/@alice").select_one("img.portrait.large")

    alice.delete("/users/1/portrait")

    assert site.visitor.get("/users/1/portrait").status_code == 404


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: b"", (422, "required")),
        (lambda: b"<svg onload='alert(1)'/>", (422, "not-an-image")),
        (lambda: picture("PNG", (300, 300))[:90], (422, "not-an-image")),
        (lambda: picture("PNG", (5000, 5000), mode="1"), (422, "too-many-pixels")),
        (lambda: picture() + bytes(20 * 2**20), (413, "too-large")),
    ],
)
def test_a_bad_upload_is_refused_and_the_old_portrait_stays(alice, make, expected):
    url = upload(alice, picture()).json["portrait_url"]

    assert refusal(upload(alice, make())) == expected
    assert alice.read("/users/1")["portrait_url"] == url


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "size", "status"),
    [("JPEG", (9248, 6936), 200), ("PNG", (4624, 3472), 200), ("JPEG", (9400, 7000), 422)],
)
def test_megapixels_are_counted_as_a_camera_counts_them(alice, kind, size, status):
    photo = picture(kind, size, mode="L")

    reply = alice.open("PUT", "/users/1/portrait", data=photo, content_type="image/jpeg")

    assert reply.status_code == status
