import gzip

from tests.support.clients import refusal


def states(client, *users):
    reply = client.read("/buttons?" + "&".join(f"user={user}" for user in users))
    return [item and item["state"] for item in reply["items"]]


def test_one_call_gives_every_state(site, alice, bob, carol):
    asked, shy = (site.person(name, private=True) for name in ("Asked", "Shy"))
    blocked, stranger = site.person("Blocked"), site.person("Stranger")
    alice.follow(bob)
    carol.follow(alice)
    alice.follow(asked)
    alice.block(blocked)
    stranger.block(alice)

    assert states(
        alice, *(user.id for user in (alice, bob, carol, asked, shy, blocked, stranger))
    ) == [*("self", "following", "follow-back", "requested", "request", "blocking", "follow")]


def test_a_wrong_name_spoils_no_other_button(site, moderator, bob):
    site.person("Hidden", external_id="7")
    moderator.suspend(bob)

    found = states(site.visitor, "@Alice", "@nobody", "ext:7", "x", "9" * 50, "%00", bob.id, 1)

    assert found == ["follow", *[None] * 6, "follow"]
    assert refusal(site.visitor.get("/buttons?" + "user=1&" * 201))[0] == 422


def test_the_script_is_under_5_kb_compressed(site):
    assert len(gzip.compress(site.visitor.get("/embed.js").data)) < 5000
