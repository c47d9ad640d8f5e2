"""The site's people: signing in, invitations, and who belongs to which project."""
