"""The WSGI app, for `flask run` and any other server. `python app.py` is `follows serve`."""

if __name__ == "__main__":
    from follows.__main__ import run

    run()
else:
    from follows.factory import create_app
    from follows.server.greeting import log_first_steps

    app = create_app()
    log_first_steps(app)
