"""The languages of a site: ours, and those in a host's folder, which win message by message.

The .po files are compiled in memory when first needed, so there is no step to forget.
"""

import gettext
import io
import string
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, mofile, pofile

from follows.errors import SetupError
from follows.i18n.language import ENGLISH, Language

OURS = Path(__file__).with_name("i18n") / "locale"


class Languages:
    def __init__(self, default: str, own_folder: Path | None) -> None:
        self._files: dict[str, list[Path]] = {"en": []}
        for folder in filter(None, (own_folder, OURS)):
            for path in sorted(folder.glob("*.po")):
                self._files.setdefault(_code_of(path), []).append(path)
        self._loaded = cache(self._load)
        # A fault in a host's catalogue should stop start-up, and not a reader's page.
        for path in own_folder.glob("*.po") if own_folder else ():
            self._loaded(_code_of(path))
        if not (found := self.best([default])):
            raise SetupError(
                f"FOLLOWS_LANGUAGE must be one of {', '.join(sorted(self._files))}, "
                f"not {default!r}."
            )
        self.default = found

    def best(self, wanted: Iterable[str]) -> Language | None:
        """The first that the site has, if need be in another region's form."""
        for tag in wanted:
            parts = tag.lower().replace("_", "-").split("-")[:3]
            closest_first = ["-".join(parts[:n]) for n in range(len(parts), 0, -1)]
            codes = {code.lower(): code for code in self._files}
            others = [code for code in codes if code.partition("-")[0] == parts[0]]
            if code := next((codes[c] for c in (*closest_first, *others) if c in codes), None):
                return self._loaded(code)
        return None

    def names(self) -> dict[str, str]:
        """By code, each in its own language."""
        named = {code: Locale.parse(code, sep="-").display_name or code for code in self._files}
        return {code: name[0].upper() + name[1:] for code, name in sorted(named.items())}

    def _load(self, code: str) -> Language:
        if not self._files[code]:
            return ENGLISH
        messages = gettext.NullTranslations()
        for path in self._files[code]:
            compiled = io.BytesIO()
            mofile.write_mo(compiled, read(path))
            messages.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled.getvalue())))
        return Language(code, messages)


def read(path: Path) -> Catalog:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
        catalogue = pofile.read_po(lines, _code_of(path).replace("-", "_"), abort_invalid=True)
        catalogue.charset = "utf-8"
        for message in catalogue:
            known = placeholders(message.id) | ({"count"} if message.pluralizable else set())
            if message.id and (unknown := placeholders(message.string or "") - known):
                raise ValueError(f"line {message.lineno} has the unknown {{{min(unknown)}}}")
    except UnicodeError:
        raise SetupError(f"The catalogue {path} must be saved as UTF-8.") from None
    except (OSError, ValueError, pofile.PoFileError) as error:
        raise SetupError(f"The catalogue {path} cannot be used: {error}.") from None
    return catalogue


def placeholders(forms: str | Iterable[str]) -> set[str]:
    texts = [forms] if isinstance(forms, str) else forms
    fields = (field for text in texts for field in string.Formatter().parse(text))
    return {f"{name}:{spec}" if spec else name for _, name, spec, _ in fields if name is not None}


def _code_of(path: Path) -> str:
    try:
        Locale.parse(path.stem.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise SetupError(f"{path} must be named after a language, such as pt_BR.po.") from None
    return path.stem.replace("_", "-")
