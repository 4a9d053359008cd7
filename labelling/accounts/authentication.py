from django.contrib.auth.models import User
from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions

from labelling.accounts.models import Token, digest_of

# Every request from a script needs these fields. The account's others load when first used.
TOKENS = Token.objects.select_related("user").only("project", "user__is_active", "user__is_superuser")


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = next(iter(TOKENS.filter(digest=digest_of(key))), None)
        if token is None or not token.user.is_active:
            raise exceptions.AuthenticationFailed("This token is unknown or has been revoked.")
        if token.project_id:
            # A project's token acts in that project alone, even when it is the operator's.
            token.user.is_superuser = False
        return token.user, token


class TokenSchema(TokenScheme):  # type: ignore[no-untyped-call]
    target_class = "labelling.accounts.authentication.TokenAuthentication"
    priority = 1
