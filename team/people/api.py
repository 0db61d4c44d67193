"""Personal tokens and the caller's own account, over REST."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from team import limits, roles
from team.models import TeamPolicy, Token
from team.people import tokens
from team.spending import budgets


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "name", "prefix", "created", "last_used"]
        read_only_fields = ["prefix", "last_used"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="Shown this once.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]


class AccountSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    roles = serializers.ListField(child=serializers.CharField(), help_text="Empty for a plain member.")
    tokens = serializers.IntegerField(help_text="Used this month.")
    cost = serializers.FloatField(help_text="US dollars this month, for the tokens whose price is known.")
    unpriced_tokens = serializers.IntegerField(help_text="Tokens this month whose price is unknown.")
    token_budget = serializers.IntegerField(allow_null=True)
    cost_budget = serializers.FloatField(allow_null=True)
    requests_per_minute = serializers.IntegerField(allow_null=True)
    concurrent_generations = serializers.IntegerField(allow_null=True)


@extend_schema(tags=["account"])
class Account(APIView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request) -> Response:
        """Your roles, limits and use of models this month."""
        user = cast(User, request.user)
        facts = vars(limits.of(user, TeamPolicy.load())) | vars(budgets.spent(user.pk))
        return Response(AccountSerializer({**facts, "username": user.username, "roles": roles.of(user)}).data)


class OwnTokens(generics.GenericAPIView[Token]):
    serializer_class = TokenSerializer
    queryset = Token.objects.all()

    def get_queryset(self) -> QuerySet[Token]:
        return super().get_queryset().filter(user=cast(User, self.request.user))


@extend_schema(tags=["account"])
class Tokens(OwnTokens, generics.ListAPIView[Token]):
    """Your personal tokens."""

    @extend_schema(responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        """Makes a token. It needs a login session, so that a leaked token cannot outlive its revocation."""
        if request.auth:
            raise exceptions.PermissionDenied("A token cannot make another. Use your account page.")
        body = TokenSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        token, secret = tokens.create(cast(User, request.user), body.validated_data["name"])
        return Response({**TokenSerializer(token).data, "token": secret}, status=201)


@extend_schema(tags=["account"])
class RevokeToken(OwnTokens, generics.DestroyAPIView[Token]):
    """Revokes one of your tokens."""

    def perform_destroy(self, instance: Token) -> None:
        tokens.revoke(instance)
