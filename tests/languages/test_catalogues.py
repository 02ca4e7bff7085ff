import ast
import subprocess
import sys

import pytest
from babel.messages.pofile import read_po

from follows.errors import SetupError
from follows.i18n import catalogues
from follows.i18n.catalogues import OURS, Languages, placeholders
from tests.support.hosts import CHECKOUT

SUBSCRIBE = 'msgid "Follow"\r\nmsgstr "Süscribe"\r\n'


def messages(catalogue):
    return {(message.context, message.id): message for message in catalogue if message.id}


@pytest.mark.slow
def test_the_template_has_every_message_of_the_code(tmp_path):
    subprocess.run([CHECKOUT / "scripts/messages", tmp_path / "now.pot"], check=True)

    assert (tmp_path / "now.pot").read_text() == (OURS / "messages.pot").read_text()


@pytest.mark.parametrize("code", ["ar", "es", "zh"])
def test_a_catalogue_has_every_message_and_placeholder(code):
    with (OURS / "messages.pot").open("rb") as template:
        wanted = messages(read_po(template))
    given = messages(catalogue := catalogues.read(OURS / f"{code}.po"))

    assert given.keys() == wanted.keys()
    for message in given.values():
        forms = message.string if message.pluralizable else [message.string]
        assert not message.fuzzy, message.id
        assert len(forms) == (catalogue.num_plurals if message.pluralizable else 1)
        for place, form in enumerate(forms):
            # Arabic says none, one and two in words.
            in_words = {"count"} if code == "ar" and message.pluralizable and place < 3 else set()
            assert form, message.id
            assert placeholders(form) | in_words == placeholders(message.id), message.id


def test_no_function_hides_the_name_that_it_translates_with():
    hidden = []
    for path in (CHECKOUT / "follows").rglob("*.py"):
        source = path.read_text()
        for function in ast.walk(ast.parse(source)) if "follows.i18n import _" in source else ():
            if isinstance(function, ast.FunctionDef):
                names = [n for n in ast.walk(function) if "_" in vars(n).values()]
                if len({isinstance(getattr(n, "ctx", None), ast.Load) for n in names}) == 2:
                    hidden.append(function.name)

    assert hidden == []


def test_a_hosts_catalogue_adds_a_language_or_wins_message_by_message(tmp_path):
    for name in ("es.po", "pt_BR.po", "en.po"):
        (tmp_path / name).write_text(SUBSCRIBE, "utf-8-sig", newline="")

    languages = Languages("pt", tmp_path)

    spoken = [languages.best([tag]) for tag in ("es-MX", "en")] + [languages.default]
    assert [(one.code, one.text("Follow"), one.text("Block")) for one in spoken] == [
        ("es", "Süscribe", "Bloquear"),
        ("en", "Süscribe", "Block"),
        ("pt-BR", "Süscribe", "Block"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("fr.po", b'msgid "Follow {name}"\nmsgstr "Suivre {nom}"', "line 1 has the unknown {nom}"),
        ("fr.po", b'msgid "Follow"\nmsgstr "Suivre {"', "cannot be used"),
        ("fr.po", b"Suivre", "cannot be used"),
        ("fr.po", SUBSCRIBE.encode("cp1252"), "UTF-8"),
        ("words.po", SUBSCRIBE.encode(), "named after a language"),
    ],
)
def test_a_faulty_catalogue_stops_start_up_and_is_named(make_site, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)

    with pytest.raises(SetupError, match=f"{name}.*{cause}"):
        make_site(locale_dir=tmp_path)


def test_an_unknown_default_stops_start_up(make_site):
    with pytest.raises(SetupError, match="FOLLOWS_LANGUAGE must be one of ar, en, es, zh"):
        make_site(language="xx")


def test_a_catalogue_fresh_from_pybabel_leaves_our_translations_in_place(tmp_path):
    init = ["init", "-i", OURS / "messages.pot", "-l", "es", "-o", tmp_path / "es.po"]
    subprocess.run([sys.executable, "-m", "babel.messages.frontend", "-q", *init], check=True)

    spanish = Languages("es", tmp_path).default

    assert spanish.text("Follow") == "Seguir"
    assert spanish.counted_text("{count} match", "{count} matches", 2) == "2 resultados"


def test_a_plural_that_is_half_translated_counts_as_missing(tmp_path):
    (tmp_path / "es.po").write_text(
        'msgid "{count} match"\nmsgid_plural "{count} matches"\nmsgstr[0] "uno"\nmsgstr[1] ""\n'
    )

    spanish = Languages("es", tmp_path).default

    assert spanish.counted_text("{count} match", "{count} matches", 2) == "2 resultados"


def test_a_tag_gets_the_closest_catalogue(tmp_path):
    for name in ("zh_TW.po", "nb.po", "es_MX.po", "pt_BR.po"):
        (tmp_path / name).write_text(SUBSCRIBE, "utf-8")
    closest = {
        "zh-TW": ["zh-Hant", "zh-HK", "zh_TW", "ZH-hant-mo"],
        "zh": ["zh", "zh-CN", "zh-Hans", "zh-SG", "zh-Hans-HK"],
        "nb": ["no", "nb-NO", "no-NO"],
        "es": ["es", "es-AR", "es-419", "es-x-mine"],
        "es-MX": ["es-mx"],
        "pt-BR": ["pt", "pt-PT"],
        "en": ["en-US", "en-XA"],
    }

    languages = Languages("en", tmp_path)

    assert {
        code: [languages.best([tag]).code for tag in tags] for code, tags in closest.items()
    } == {code: [code] * len(tags) for code, tags in closest.items()}
    assert languages.best(["fr", "*", "", "../es", "x" * 400, "\0"]) is None


def test_a_regional_catalogue_falls_back_to_its_language_before_english(tmp_path):
    (tmp_path / "es_MX.po").write_text(SUBSCRIBE, "utf-8")

    mexican = Languages("es-MX", tmp_path).default

    assert (mexican.text("Follow"), mexican.text("Block")) == ("Süscribe", "Bloquear")
