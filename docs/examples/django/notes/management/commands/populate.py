from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, call_command
from django.db import transaction

NOTES = {
    "Ivy": ["A heron at the weir, for the third morning running.", "The swifts are a week early."],
    "Otto": ["Chanterelles under the beeches, after two days of rain."],
    "Zoë": ["First frost on the allotment. The dahlias are done."],
}


class Command(BaseCommand):
    help = "Makes the database, and a few made-up authors whose password is 'notes'."

    def handle(self, **_):
        (settings.BASE_DIR / "instance").mkdir(exist_ok=True)
        call_command("migrate", verbosity=0)
        if User.objects.exists():
            return
        with transaction.atomic():
            for name, texts in NOTES.items():
                author = User.objects.create_user(name, password="notes")
                for text in texts:
                    author.notes.create(text=text)
