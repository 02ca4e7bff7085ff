import io
import struct

import pytest
from PIL import Image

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
