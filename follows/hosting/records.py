"""What a host says of its people and things."""

from follows.hosting.people import Person, Thing

__all__ = ["Person", "Thing"]
