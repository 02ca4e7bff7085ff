"""A user's own lists: downloading them, and importing one."""

from follows.web.views.transfer import downloads, importing
from follows.web.views.transfer.blueprint import bp

__all__ = ["bp", "downloads", "importing"]
