"""A visitor's `request.user.pk` is None, which Follows also takes for a visitor."""

from itertools import islice

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404, render

from notes.models import Note
from notes.social import person, social

NOTES_ON_A_PAGE = 20


def latest(request):
    notes = Note.objects.select_related("author").iterator(100)
    wanted = social.user(request.user.pk).sift(notes, author=lambda note: note.author_id)
    return listing(request, "Latest notes", list(islice(wanted, NOTES_ON_A_PAGE)))


@login_required
def feed(request):
    authors = social.following(request.user.pk, kind="person")
    notes = Note.objects.filter(author__in=authors).select_related("author")
    return listing(request, "Your feed", notes[:NOTES_ON_A_PAGE])


def listing(request, title, notes):
    # After this one call, the buttons and links of the page cost no more statements.
    social.put_many(person(note.author) for note in notes)
    return render(request, "listing.html", {"title": title, "notes": notes})


def author(request, author_id):
    author = get_object_or_404(User, pk=author_id, is_active=True)
    can_see = social.user(request.user.pk).can_see(author.pk)
    notes = author.notes.all()[:NOTES_ON_A_PAGE] if can_see else []
    return render(request, "author.html", {"title": author, "author": author, "notes": notes})
