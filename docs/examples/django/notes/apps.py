from django.apps import AppConfig


class NotesConfig(AppConfig):
    name = "notes"

    def ready(self):
        # This connects the receivers, also for a command or a shell.
        import notes.social  # noqa: F401
