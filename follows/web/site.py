from follows.web.setup import install

__all__ = ["install"]
