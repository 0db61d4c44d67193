from django.db import models


class Submission(models.Model):
    """A form that has just been sent, so that a second click on its button does nothing more."""

    digest = models.CharField(max_length=64, primary_key=True)
    #: Where the first request was redirected. It is empty while that request is being handled.
    location = models.TextField(blank=True)
    expires = models.DateTimeField()

    class Meta:
        default_permissions = ()
