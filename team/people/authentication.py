from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions

from team.models import Token
from team.people import tokens


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Bearer TOKEN`, with a personal token."""

    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if token := tokens.use(key):
            return token.user, token
        raise exceptions.AuthenticationFailed("The token is wrong or has been revoked.")


class PersonalTokenScheme(TokenScheme):
    """Describes personal tokens in the OpenAPI schema."""

    target_class = "team.people.authentication.TokenAuthentication"
    name = "personalToken"
    priority = 0
