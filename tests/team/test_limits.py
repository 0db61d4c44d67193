from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.utils import timezone

from team import limits
from team.models import Counter, TeamPolicy, Token
from team.people import tokens


def admitted_of(count, request):
    def attempt(number):
        try:
            with transaction.atomic():
                request(number)
        except limits.LimitExceeded:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(8) as pool:
        return sum(pool.map(attempt, range(count)))


def test_the_rate_limit_is_each_persons_and_says_when_it_ends(ada, root):
    TeamPolicy(requests_per_minute=1).save()
    limits.admit(ada)
    with pytest.raises(limits.LimitExceeded, match="a minute") as refusal:
        limits.admit(ada)
    assert 0 < refusal.value.retry_after <= 60
    limits.admit(root)
    Counter.objects.update(ends=timezone.now())
    limits.admit(ada)


def test_the_defaults_let_a_script_make_hundreds_of_requests(ada):
    for _ in range(500):
        limits.admit(ada, running=lambda: 4)
    assert Counter.objects.get().count == 500


@pytest.mark.django_db(transaction=True)
def test_the_rate_limit_holds_under_concurrent_requests(ada):
    TeamPolicy(requests_per_minute=7).save()
    assert admitted_of(24, lambda _: limits.admit(ada)) == 7


@pytest.mark.django_db(transaction=True)
def test_the_concurrency_limit_holds_under_concurrent_requests(ada):
    TeamPolicy(requests_per_minute=None, concurrent_generations=3).save()

    def start(number):
        # Any row will do for a running generation.
        limits.admit(ada, running=Token.objects.count)
        tokens.create(ada, str(number))

    assert admitted_of(24, start) == 3
