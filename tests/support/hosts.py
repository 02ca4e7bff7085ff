"""Apps that have adopted Follows, each with the same few pages, running on loopback."""

import os
import socket
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support import guide, loopback, programs
from tests.support.processes import Served, environment
from tests.support.servers import AS_ROOT, Server, free_port

CHECKOUT = Path(__file__).parents[2]
BLOG = CHECKOUT / "docs" / "examples" / "blog"


class Listening(Server):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def ping(self):
        socket.create_connection(("127.0.0.1", self.port)).close()


class Program(Listening):
    """`{port}` and `{folder}` are filled in, in the command and in the variables."""

    def __init__(self, *command, **variables):
        super().__init__(*command)
        self.variables = {"HOME": "{folder}", "PYTHONPATH": CHECKOUT, **variables}

    def command(self):
        def filled(word):
            return str(word).format(port=self.port, folder=self.directory)

        unset = os.environ.keys() - environment().keys()
        variables = [f"{name}={filled(value)}" for name, value in self.variables.items()]
        return ["env", *(f"-u{name}" for name in unset), *variables, *map(filled, self.options)]


def gunicorn(*arguments, **variables):
    bound = ("--bind", "127.0.0.1:{port}", "--workers", "2", "--threads", "4")
    return Program(sys.executable, "-m", "gunicorn", *bound, *arguments, **variables)


def blog(programs_folder=Path(sys.executable).parent, **variables):
    """What docs/examples/blog/run does, once it has an environment."""
    lines = (BLOG / "run").read_text().splitlines()[-2:]
    script = " && ".join(lines).replace("$root/.venv/bin", str(programs_folder))
    command = ("bash", "-c", script, "run", "--port", "{port}")
    return Program(*command, here=BLOG, BLOG_INSTANCE="{folder}", **variables)


class Nginx(Listening):
    def configure(self, servers):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.directory / "nginx.conf").write_text(
            f"{'user root;' * AS_ROOT} daemon off; pid pid; error_log stderr; events {{}}"
            f"http {{ access_log off; {folders}\n{servers} }}"
        )

    def command(self):
        return [programs.require("nginx"), "-e", "stderr", "-p", self.directory, "-c", "nginx.conf"]


class _InFrontOfBoth(Nginx):
    def prepare(self):
        host_port, follows_port = self.options
        social = guide.block("location /social/").replace("8000", str(follows_port))
        rest = f"location / {{ proxy_pass http://127.0.0.1:{host_port}; }}"
        self.configure(f"server {{ listen 127.0.0.1:{self.port}; {social} {rest} }}")


@contextmanager
def beside(folder, with_tokens):
    """Yields the addresses of the guide's host and of Follows, which is a process of its own."""
    follows, port = Served("--no-redis", workers=1), free_port()
    proxy = _InFrontOfBoth(port, follows.port)
    if with_tokens:
        url, social = f"http://127.0.0.1:{port}", f"http://localhost:{follows.port}"
        inner = social
        follows.env.update(
            FOLLOWS_PUBLIC_URL=social,
            FOLLOWS_SIGN_IN_URL=f"{url}/social-sign-in",
            FOLLOWS_CORS_ORIGINS=url,
            FOLLOWS_IMAGE_ORIGINS=url,
        )
    else:
        url, social, inner = proxy.url, f"{proxy.url}/social", f"{follows.url}/social"
        exports = guide.block("export FOLLOWS_").replace("https://example.com", url).splitlines()
        follows.env.update(line[7:].split("=") for line in exports if line.startswith("export "))
    follows.env["FOLLOWS_SITE_NAME"] = "Field Notes"

    with ExitStack() as running:
        running.enter_context(follows)
        (command,) = (line for line in guide.block("export FOLLOWS_").split("\n") if "key" in line)
        names = guide.beside(folder, url, inner, follows.run(*command.split()[1:]), with_tokens)
        running.callback(guide.close, names)
        running.enter_context(loopback.served(names["app"], port))
        if not with_tokens:
            running.enter_context(proxy)
        yield url, social
