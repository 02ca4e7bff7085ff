from django.contrib.auth.views import LoginView, LogoutView
from django.contrib.staticfiles.urls import staticfiles_urlpatterns
from django.urls import path

from notes import views

urlpatterns = [
    path("", views.latest, name="latest"),
    path("feed/", views.feed, name="feed"),
    path("authors/<int:author_id>/", views.author, name="author"),
    path("login/", LoginView.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    *staticfiles_urlpatterns(),
]
