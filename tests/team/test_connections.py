import pytest
from asgiref.sync import async_to_sync
from django.core.exceptions import ImproperlyConfigured

from audit.models import Event
from audit.record import record
from audit.review.dashboard import Figures
from codegen.llm.providers import DEFAULT_MODELS
from codegen.model import Call, Listener, ModelError
from config.environment import effort
from skills_app import builtin
from team import checks, connections, keys
from team.models import Connection, TeamPolicy
from team.spending import budgets
from tests.support.forms import send
from tests.support.main_job import capable
from tests.support.scripted_model import Fail, Say

PAGE = "/admin/team/connection/"
KEY = "sk-a-very-secret-key"
URL = "http://127.0.0.1:9/v1"
OPENAI, ANTHROPIC, GEMINI = (f"{provider}/{model}" for provider, model in DEFAULT_MODELS.items())


def configure(settings, keys="", **values):
    settings.AI_KEYS = {name: f"key-of-{name}" if name in keys else "" for name in settings.AI_KEYS}
    for name, value in values.items():
        setattr(settings, f"AI_{name.upper()}", value)


def save(admin, path="add/", **fields):
    form = {"name": "Ours", "provider": "compatible", "model": "m", "base_url": URL, **fields}
    return admin.post(PAGE + path, form, follow=True)


@pytest.mark.parametrize(
    ("environment", "name", "key"),
    [
        ({"keys": "openai"}, OPENAI, "key-of-openai"),
        ({"keys": "anthropic"}, ANTHROPIC, "key-of-anthropic"),
        ({"keys": "gemini"}, GEMINI, "key-of-gemini"),
        ({"keys": "openai gemini", "provider": "Google"}, GEMINI, "key-of-gemini"),
        ({"keys": "openai anthropic", "model": "claude-x"}, "anthropic/claude-x", "key-of-anthropic"),
        ({"keys": "gemini", "model": "gemini/g", "provider": "openai"}, "gemini/g", "key-of-gemini"),
        ({"base_url": URL}, "openai/default", ""),
        ({"base_url": URL, "model": "openai/local"}, "openai/local", ""),
        ({"base_url": URL, "model": "qwen", "keys": "anthropic"}, "openai/qwen", ""),
        ({"base_url": URL, "model": "Lab/Model-7B"}, "Lab/Model-7B", ""),
        ({"base_url": URL, "model": "Lab/Model", "keys": "openai"}, "Lab/Model", "key-of-openai"),
        (
            {"base_url": URL, "model": "anthropic/c", "provider": "openai", "api_key": "k"},
            "openai/anthropic/c",
            "k",
        ),
        ({"model": "llama3:8b", "provider": "ollama"}, "ollama/llama3:8b", ""),
        ({"model": "hf.co/lab/model", "provider": "ollama"}, "ollama/hf.co/lab/model", ""),
        ({"model": "anthropic/c", "provider": "openrouter", "api_key": "k"}, "openrouter/anthropic/c", "k"),
        ({"model": "g", "provider": "vertex", "api_key": "k"}, "vertex_ai/g", "k"),
        ({"model": "groq/m", "keys": "openai"}, "groq/m", ""),
    ],
)
def test_the_environment_names_a_model(settings, environment, name, key):
    configure(settings, **environment)
    endpoint = connections.from_environment()
    assert (endpoint.name, endpoint.api_key) == (name, key)
    assert checks.variables() == []


@pytest.mark.parametrize(
    ("environment", "problems"),
    [
        ({}, []),
        ({"model": "anthropic/c", "keys": "openai"}, ["team.no-key"]),
        ({"provider": "ollama"}, ["team.no-model"]),
        ({"provider": "opnai", "base_url": "localhost:8080"}, ["team.base-url", "team.no-model"]),
    ],
)
def test_an_incomplete_environment_gives_no_model_and_a_hint(db, settings, environment, problems):
    configure(settings, **environment)
    assert (connections.configured(), connections.model_for("chat", None)) == (False, None)
    assert [problem.id for problem in checks.variables() if problem.hint] == problems


def test_the_first_connection_is_used_at_once_and_its_key_is_never_seen_again(admin, root):
    save(admin, api_key=f" {KEY}\n")
    connection = Connection.objects.get()
    assert connections.model_for("generation", root).model.api_key == KEY
    record("chat.message", text=f"Is {KEY} right?")
    refused = save(admin, name="", api_key=KEY).text
    pages = [
        admin.get(PAGE + path).text for path in ("", f"{connection.pk}/change/", f"{connection.pk}/history/")
    ]
    assert KEY not in str([refused, pages, list(Connection.objects.values()), list(Event.objects.values())])


def test_a_stored_key_is_kept_but_not_sent_to_a_new_address(admin, events):
    save(admin, api_key=KEY)
    change = f"{Connection.objects.get().pk}/change/"
    save(admin, change, model="other")
    assert "Enter the key again" in save(admin, change, base_url="http://127.0.0.1:10/v1").text
    assert (keys.secrets(), Connection.objects.get().base_url) == ([KEY], URL)
    save(admin, change, model="other", remove_key="on")
    assert keys.secrets() == []
    assert [event["changes"] for event in events("model.changed")] == [
        {"model": ["m", "other"]},
        {"key": ["stored", None]},
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"base_url": ""}, "needs its URL"),
        ({"base_url": "localhost:8080"}, "Enter an http"),
        ({"base_url": "https://me:secret@example.com"}, "no key or password"),
        ({"provider": "openai", "base_url": ""}, "needs a key"),
        ({"provider": "azure", "base_url": ""}, "endpoint"),
        ({"provider": "bedrock", "api_key": "k"}, "needs a region"),
        ({"provider": "bedrock", "region": "us-east-1"}, "needs a key"),
        ({"provider": "vertex_ai", "api_key": "/etc/key.json"}, "whole JSON key file"),
        ({"model": ""}, "Name the model"),
        ({"input_price": 1}, "both prices"),
        ({"api_key": "sk-abc…"}, "Copy it again"),
    ],
)
def test_a_faulty_connection_is_refused(admin, fields, message):
    assert message in save(admin, **fields).text
    assert not Connection.objects.exists()


def test_chat_and_generation_are_chosen_separately(root, settings):
    small = Connection.objects.create(name="Small", provider="ollama", model="small")
    TeamPolicy(chat_connection=small).save()

    def names():
        return [connections.model_for(purpose, root).name for purpose in connections.PURPOSES]

    assert names() == ["ollama/small", "ollama/small"]
    configure(settings, keys="openai")
    assert names() == ["ollama/small", OPENAI]
    small.delete()
    assert names() == [OPENAI, OPENAI]


def test_a_key_typed_into_a_refused_form_is_the_one_saved(admin):
    save(admin, api_key="sk-the-old-key")
    page = admin.get(f"{PAGE}{Connection.objects.get().pk}/change/")
    refused = send(admin, page, "api_key", api_key=KEY, input_price=1)
    refused = send(admin, refused, "api_key")
    assert ("you typed is kept" in refused.text, KEY in refused.text) == (True, False)
    send(admin, refused, "api_key", output_price=2)
    assert keys.secrets() == [KEY]


def test_a_stored_keys_ciphertext_does_not_pass_for_a_typed_one(admin):
    save(admin, api_key=KEY)
    save(admin, name="Mine", typed_key=Connection.objects.get().encrypted_key)
    assert Connection.objects.get(name="Mine").encrypted_key == ""


def test_deleting_the_connection_in_use_says_what_follows(admin, settings):
    for name in ("Ours", "Spare"):
        save(admin, name=name)
    used, spare = (f"{PAGE}{each.pk}/delete/" for each in Connection.objects.all())
    assert "in use" not in admin.get(spare).text
    assert "Chat will stop for everyone" in admin.get(used).text
    configure(settings, keys="openai")
    assert f"Generation will go to <strong>{OPENAI}" in admin.get(used).text
    assert f"Chat now uses {OPENAI}" in admin.post(used, {"post": "yes"}, follow=True).text


MODELS = {
    "azure": "gpt-6.2-sol",
    "bedrock": "us.anthropic.claude-sonnet-5-5",
    "vertex_ai": "gemini-3.8-flash",
    "openrouter": "anthropic/claude-sonnet-5.5",
    "ollama": "qwen",
    "compatible": "qwen",
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("provider", Connection.Provider.values)
def test_save_and_test_runs_the_main_job(admin, server, provider, events):
    builtin.sync()
    wire, server.default = "openai" if provider == "compatible" else provider, capable
    access = {"base_url": server.url(wire), "api_key": server.key(wire), "region": "us-east-1"}
    page = save(admin, provider=provider, model=MODELS.get(provider, ""), **access, _test="1")
    assert [message.level_tag for message in page.context["messages"]][-1] == "success", page.text
    assert ("price is unknown" in page.text) == (MODELS.get(provider) == "qwen")
    assert [request.objection for request in server.requests] == [""] * 4
    [tested] = events("model.tested")
    assert [step["passed"] for step in tested["steps"].values()] == [True] * 4
    assert (
        Figures(1).spend.tokens
        == budgets.spent().tokens
        == tested["input_tokens"] + tested["output_tokens"]
        > 0
    )


def only_chat(step):
    return lambda request: step if request.tools else capable(request)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("model", "results", "words"),
    [
        (Fail(401, f"Wrong key {KEY}"), [False, None, False, False], "refused the API key"),
        (only_chat(Fail(400, "No tools here.")), [False, None, True, True], "No tools here"),
        (only_chat("I would draw a point."), [False, None, True, True], "called no tool"),
        (only_chat(Say(tools=[("flyTo", {})])), [False, None, True, True], "give a place"),
        (
            lambda r: Fail(400) if "On the globe as" in str(r.body) else capable(r),
            [True, False, True, True],
            "refused",
        ),
        (lambda r: capable(r) if r.tools else "fetch(1)", [True, True, False, False], "after 3 attempts"),
    ],
)
def test_the_test_fails_if_any_step_does(admin, server, settings, events, model, results, words):
    builtin.sync()
    configure(settings, base_url=server.url(), api_key=KEY)
    server.default = model
    [message] = admin.post(f"{PAGE}test/", follow=True).context["messages"]
    assert (message.level_tag, words in str(message), KEY in str(message)) == ("error", True, False)
    assert [step["passed"] for step in events("model.tested")[0]["steps"].values()] == results


def test_the_environment_sets_the_effort(settings):
    configure(settings, keys="openai", effort=effort({"AI_EFFORT": " High"}))
    assert (connections.client(connections.from_environment()).effort, effort({})) == ("high", "low")
    with pytest.raises(ImproperlyConfigured, match="AI_EFFORT"):
        effort({"AI_EFFORT": "hard"})


def test_a_lost_encryption_key_is_reported_everywhere_and_breaks_nothing_else(admin, root, settings):
    save(admin, api_key=KEY)
    settings.ENCRYPTION_KEY = "another"
    record("chat.message", text="Still recorded.")
    assert "Unreadable" in admin.get(PAGE).text
    assert [problem.id for problem in checks.stored_keys(databases=["default"])] == ["team.unreadable-key"]
    with pytest.raises(ModelError, match="enter it again"):
        async_to_sync(connections.model_for("chat", root).complete)(Call([], 1), Listener())
