"""The languages of a site: ours, and those in a host's folder, which win message by message.

The .po files are compiled in memory when first needed, so there is no step to forget.
"""

import gettext
import io
import string
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.core import LOCALE_ALIASES
from babel.messages import Catalog, Message, mofile, pofile

from follows.i18n.language import ENGLISH, Language

OURS = Path(__file__).with_name("locale")
_LONGEST_TAG = 35


class UnusableLanguage(Exception):
    """A catalogue has a fault, or the default language has no catalogue."""


class Languages:
    def __init__(self, default: str, own_folder: Path | None) -> None:
        self._files: dict[str, list[Path]] = {"en": []}
        for folder in filter(None, (own_folder, OURS)):
            for path in sorted(folder.glob("*.po")):
                self._files.setdefault(_code_of(path), []).append(path)
        # A catalogue also answers to wider names, such as `pt` for `pt-BR`, unless another has it.
        wider = {name: code for code in reversed(self._files) for name in _locale_names(code)}
        self._codes = wider | {_locale_names(code)[0]: code for code in self._files}
        self._loaded = cache(self._load)
        # A fault in a host's catalogue should stop start-up, and not a reader's page.
        for path in own_folder.glob("*.po") if own_folder else ():
            self._loaded(_code_of(path))
        if not (found := self.best([default])):
            raise UnusableLanguage(
                f"FOLLOWS_LANGUAGE must be one of {', '.join(sorted(self._files))}, "
                f"not {default!r}."
            )
        self.default = found

    def best(self, wanted: Iterable[str]) -> Language | None:
        """The first of these languages that the site has, if need be in another region's form."""
        names = (name for tag in wanted for name in _locale_names(tag))
        return next((self._loaded(self._codes[n]) for n in names if n in self._codes), None)

    def names(self) -> dict[str, str]:
        """Each language's name in that language, by its code."""
        named = {code: Locale.parse(code, sep="-").display_name or code for code in self._files}
        return {code: name[0].upper() + name[1:] for code, name in sorted(named.items())}

    def _load(self, code: str) -> Language:
        """What a regional catalogue lacks comes from its language's, and only then from English."""
        wider = [c for c in self._files if c != code and _locale_names(c)[0] in _locale_names(code)]
        codes = [code, *sorted(wider, key=len, reverse=True)]
        paths = [path for one in codes for path in self._files[one]]
        if not paths:
            return ENGLISH
        messages = gettext.NullTranslations()
        for path in paths:
            messages.add_fallback(_compiled(read(path)))
        return Language(code, messages)


@lru_cache(1024)
def _locale_names(tag: str) -> tuple[str, ...]:
    """Babel's names for a tag, the closest first: `zh-HK` gives zh_Hant_HK, zh_Hant and zh."""
    name = tag[:_LONGEST_TAG].replace("-", "_")
    try:
        locale = Locale.parse(name)
    except (ValueError, OSError, UnknownLocaleError):
        shorter = name.rpartition("_")[0]
        return _locale_names(shorter) if shorter else ()
    with_script = f"{locale.language}_{locale.script}" if locale.script else locale.language
    # This is how Babel knows that Norwegian, `no`, is usually written as Bokmål, `nb`.
    alias = LOCALE_ALIASES.get(locale.language, locale.language).partition("_")[0]
    return str(locale), with_script, locale.language, alias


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
        raise UnusableLanguage(f"The catalogue {path} must be saved as UTF-8.") from None
    except (OSError, ValueError, pofile.PoFileError) as error:
        raise UnusableLanguage(f"The catalogue {path} cannot be used: {error}.") from None
    return catalogue


def placeholders(forms: str | Iterable[str]) -> set[str]:
    texts = [forms] if isinstance(forms, str) else forms
    fields = (field for text in texts for field in string.Formatter().parse(text))
    return {f"{name}:{spec}" if spec else name for _, name, spec, _ in fields if name is not None}


def _compiled(catalogue: Catalog) -> gettext.GNUTranslations:
    # Babel would fill an empty plural form with English, which would hide our own translation.
    for message in list(filter(_has_an_empty_plural, catalogue)):
        catalogue.delete(message.id[0], message.context)
    compiled = io.BytesIO()
    mofile.write_mo(compiled, catalogue)
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def _has_an_empty_plural(message: Message) -> bool:
    return message.pluralizable and not all(message.string or [""])


def _code_of(path: Path) -> str:
    try:
        Locale.parse(path.stem.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        message = f"{path} must be named after a language, such as pt_BR.po."
        raise UnusableLanguage(message) from None
    return path.stem.replace("_", "-")
