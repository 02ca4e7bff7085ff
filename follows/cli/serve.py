import os
import signal
from dataclasses import replace

import click

from follows.errors import SetupError
from follows.server import address, metrics_folder
from follows.settings import Settings

# Enough that requests which wait for a lock or for heavy work leave threads for the others.
DEFAULT_THREADS = 24
MOST_DEFAULT_WORKERS = 4


@click.command("serve")
@click.option("--host", default=address.DEFAULT.ip, show_default=True, help="Where to listen.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=address.DEFAULT.port,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    default=min(os.cpu_count() or 1, MOST_DEFAULT_WORKERS),
    help=f"Server processes.  [default: one a core, up to {MOST_DEFAULT_WORKERS}]",
)
@click.option(
    "--threads",
    type=click.IntRange(1, 32),
    default=DEFAULT_THREADS,
    show_default=True,
    help="How many requests each process works on at once.",
)
@click.option("--demo", is_flag=True, help="Serve a separate, generated community.")
@click.option("--open-api", is_flag=True, help="Create users, follow and unfollow without a key.")
@click.option("--no-redis", is_flag=True, help="Read from SQL only.")
@click.option("--no-migrate", is_flag=True, help="Stop if the schema is behind.")
def serve_command(
    host: str,
    port: int,
    workers: int,
    threads: int,
    demo: bool,
    open_api: bool,
    no_redis: bool,
    no_migrate: bool,
) -> None:
    """Serve the pages and the API."""
    settings = Settings.from_environment()
    wanted = address.resolved(host, port)
    if demo:
        settings = _for_demo(settings)
    if open_api:
        settings = replace(settings, open_api=True)
    if no_redis:
        settings = replace(settings, redis_url="")
    _refuse_careless_exposure(settings, wanted)
    settings.require_proxy_count()

    with address.claimed(wanted) as listener, metrics_folder.in_use(address.of_listener(listener)):
        signal.signal(signal.SIGTERM, _stop_starting)
        # Not before: prometheus_client looks for the folder when it is imported.
        from follows.server import start

        start.run(settings, listener, workers, threads, migrate=not no_migrate)


def _stop_starting(*_: object) -> None:
    """Until `Processes` takes the signal over. An exception could be swallowed where it landed.

    The kernel frees the locks, and the private Redis stops when it sees this process go.
    """
    metrics_folder.remove()
    os._exit(0)


def _for_demo(settings: Settings) -> Settings:
    """Anyone can sign in as anyone, so it takes nothing from the real site's set-up."""
    return replace(
        settings,
        data_dir=settings.data_dir / "demo",
        database_url="",
        redis_url=None,
        public_url="",
        trusted_proxies=0,
        cors_origins=frozenset(),
        open_api=True,
        demo=True,
    )


def _refuse_careless_exposure(settings: Settings, wanted: address.Address) -> None:
    if wanted.is_loopback:
        return
    if settings.demo:
        raise SetupError(
            "The demo lets anyone sign in as anyone, so it listens on loopback only. Drop --host."
        )
    if not settings.public_url:
        raise SetupError(
            f"To listen on {wanted.ip}, set FOLLOWS_PUBLIC_URL to the address that people will "
            "use, such as https://follows.example.com"
        )
