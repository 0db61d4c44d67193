import asyncio
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from codegen.llm.pricing import prompt_tokens
from codegen.model import Call, Listener, ModelError, Reply
from team import connections
from team.models import Connection, Reservation, Spend, TeamPolicy
from team.spending import budgets
from tests.support.scripted_model import Fail, Say

pytestmark = pytest.mark.django_db(transaction=True)

CALL = Call([{"role": "user", "content": "word " * 80}], 1000)
SENT = prompt_tokens(CALL)


@pytest.fixture
def model_for(server):
    """A token costs a tenth of a cent, unless `price` says otherwise."""

    def make(user, price=1000, **policy):
        fields = {"model": "m", "base_url": server.url(), "input_price": price, "output_price": price}
        connection, _ = Connection.objects.update_or_create(name="Ours", defaults=fields)
        TeamPolicy(generation_connection=connection, **policy).save()
        model = connections.model_for("generation", user)
        model.model.backoff = 0.001
        return model

    server.default = lambda request: Say("ok", usage=(SENT, request.body["max_tokens"]))
    return make


def ask(*models):
    async def together():
        return await asyncio.gather(
            *(model.complete(CALL, Listener()) for model in models), return_exceptions=True
        )

    return asyncio.run(together())


def test_use_is_counted_with_no_budget_and_shown_to_its_owner(model_for, ada, root, client_of):
    ask(model_for(ada), model_for(ada), model_for(None))
    assert (budgets.spent(ada.pk).tokens, budgets.spent().tokens) == (2 * (SENT + 1000), 3 * (SENT + 1000))
    assert client_of(ada).get("/api/account/").json()["cost"] == pytest.approx(2 * (SENT + 1000) / 1000)
    assert client_of(root).get("/api/account/").json()["tokens"] == 0


@pytest.mark.parametrize(
    "policy",
    [{"token_budget": 5000}, {"cost_budget": 5}, {"team_token_budget": 5000}, {"team_cost_budget": 5}],
    ids=str,
)
def test_a_budget_holds_when_concurrent_calls_all_spend_their_most(model_for, ada, root, server, policy):
    other = root if "team" in str(policy) else ada
    results = ask(*[model_for(ada, **policy), model_for(other, **policy)] * 10)
    refusals = [result for result in results if not isinstance(result, Reply)]
    assert {refusal.code for refusal in refusals} == {"budget"}
    assert len(server.requests) == len(results) - len(refusals)
    assert 4000 < budgets.spent().tokens <= 5000
    assert not Reservation.objects.exists()


def test_the_last_of_a_budget_caps_the_reply_and_others_are_unaffected(model_for, ada, root, server):
    model = model_for(ada, token_budget=1000)
    assert isinstance(ask(model)[0], Reply)
    assert server.requests[0].body["max_tokens"] == 1000 - 2 * SENT
    refusal = f"needs room for {2 * SENT + 500} tokens, and your budget has {SENT} of 1,000 tokens left"
    assert refusal in str(ask(model)[0])
    assert isinstance(ask(model_for(root, token_budget=1000))[0], Reply)


def test_last_month_and_a_dead_processs_reservation_do_not_count(model_for, ada):
    Spend.objects.create(
        month=(budgets.this_month() - timedelta(1)).replace(day=1), user_id=ada.pk, tokens=9000
    )
    Reservation.objects.create(user_id=ada.pk, tokens=9000, cost=0, expires=timezone.now() + timedelta(1))
    model = model_for(ada, token_budget=2000)
    assert "held for requests under way" in str(ask(model)[0])
    Reservation.objects.update(expires=timezone.now())
    assert isinstance(ask(model)[0], Reply)
    assert not Reservation.objects.exists()


def test_an_unknown_price_is_shown_as_unknown_and_cannot_slip_past_a_budget(model_for, ada, client_of):
    assert ask(model_for(ada, price=None))[0].usage.cost is None
    assert "Unknown" in client_of(ada).get("/account/").text
    assert "price of openai/m is unknown" in str(ask(model_for(ada, price=None, team_cost_budget=9))[0])
    assert ask(model_for(ada, price=0, team_cost_budget=0))[0].usage.cost == 0


def test_a_refused_request_is_free_and_a_cut_one_is_not(model_for, ada, server):
    model = model_for(ada, token_budget=9000)
    server.script(Fail(401), Say("x" * 400, cut="close"), Say("ok", usage=(10, 1)))
    assert isinstance(ask(model)[0], ModelError)
    assert (budgets.spent().tokens, Reservation.objects.count()) == (0, 0)
    ask(model)
    assert (budgets.spent().tokens, Reservation.objects.count()) == (SENT + 100 + 11, 0)


@pytest.mark.parametrize("when", ["reserving", "streaming"])
def test_stop_releases_the_reservation_and_charges_only_for_a_request_sent(model_for, ada, server, when):
    model = model_for(ada, token_budget=9000)
    server.script(Say("x" * 40, hold=threading.Event()))

    class Stopper(Listener):
        async def text(self, chunk):
            asyncio.current_task().cancel()

    async def stop():
        task = asyncio.create_task(model.complete(CALL, Stopper()))
        if when == "reserving":
            asyncio.get_running_loop().call_soon(task.cancel)
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(stop())
    assert (budgets.spent().tokens, Reservation.objects.count()) == (
        SENT + 10 if when == "streaming" else 0,
        0,
    )


def test_removing_a_person_does_not_refill_the_teams_budget(model_for, ada):
    ask(model_for(ada))
    ada.delete()
    assert budgets.spent().tokens == SENT + 1000


@pytest.mark.parametrize("finish", ["stop", "content_filter"])
def test_empty_and_filtered_replies_use_up_a_budget(model_for, ada, server, finish):
    server.default = Say("", finish=finish, usage=(18_000, 0))
    model = model_for(ada, token_budget=50_000)
    errors = [ask(model)[0].code for _ in range(5)]
    assert (budgets.spent().tokens, len(server.requests), errors[-1]) == (54_000, 3, "budget")


def test_room_for_reasoning_stays_within_a_budget(model_for, ada, server):
    server.default = Say("ok", thinking="On and on.", thinking_tokens=10**6)
    assert ask(model_for(ada, token_budget=6000))[0].code == "reasoning"
    assert len(server.requests) == 2
    assert 5000 < budgets.spent().tokens <= 6000
