"""The headers that tell a browser what a page may do."""

from follows.settings import Settings, origin_of


def headers(settings: Settings) -> list[tuple[str, str]]:
    always = [
        ("Content-Security-Policy", _content_policy(settings)),
        ("X-Content-Type-Options", "nosniff"),
        # The address of a one-time link must not travel to another site.
        ("Referrer-Policy", "same-origin"),
    ]
    # This header covers the whole host name, which is not ours if the site is under a path.
    if settings.secure and not (settings.public_path or settings.mounted):
        always.append(("Strict-Transport-Security", "max-age=31536000"))
    return always


def _content_policy(settings: Settings) -> str:
    def ours_and(*urls: str) -> str:
        return " ".join(["'self'", *sorted({origin_of(url) for url in urls} - {""})])

    styles = ours_and(settings.stylesheet_url)
    fonts = f"font-src {styles}; " if settings.stylesheet_url or settings.templates_dir else ""
    # Browsers apply form-action to the redirects after a form too, and a host's login may lead on
    # to any origin, as single sign-on does.
    forms = "" if settings.sign_in_url else "form-action 'self'; "
    return (
        f"default-src 'none'; script-src 'self'; style-src {styles}; {fonts}"
        f"img-src {ours_and(settings.logo_url, *settings.image_origins)}; "
        f"connect-src {ours_and(settings.sign_in_url)}; {forms}"
        "base-uri 'none'; frame-ancestors 'none'"
    )
