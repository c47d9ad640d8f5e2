"""Users, and browsers that are signed in as them."""

from django.contrib.auth.models import User
from django.test import Client

PASSWORD = "plum rivet lantern"


def person(name, project=None, role=None):
    user = User.objects.create_user(name, password=PASSWORD)
    if project:
        project.members.create(user=user, role=role)
    return user


def browser_of(user, **options):
    client = Client(**options)
    client.force_login(user)
    return client


def who(client):
    """The name that a browser is signed in under, or an empty one."""
    return client.get("/").wsgi_request.user.get_username()
