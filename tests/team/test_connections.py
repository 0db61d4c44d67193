import pytest
from asgiref.sync import async_to_sync

from audit.models import Event
from audit.record import record
from codegen.llm.providers import DEFAULT_MODELS
from codegen.model import Call, Listener, ModelError
from team import checks, connections, keys
from team.models import Connection, TeamPolicy
from tests.support.scripted_model import Fail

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


@pytest.mark.parametrize("provider", Connection.Provider.values)
def test_save_and_test_makes_real_calls(admin, server, provider, events):
    url = server.url("openai" if provider == "compatible" else provider)
    page = save(admin, provider=provider, base_url=url, api_key=KEY, _test="1").text
    assert "/m answered in" in page
    assert "price is unknown" in page
    assert [KEY in str(request.headers) for request in server.requests] == [True, True]
    assert events("model.tested")[0]["ok"]


def test_the_test_button_explains_failures(admin, server, settings):
    configure(settings, base_url=server.url(), api_key=KEY)
    server.script(Fail(401, f"Wrong key {KEY}"), "OK", Fail(400, "This model does not support tools."))
    refused, toolless = (admin.post(f"{PAGE}test/", follow=True).text for _ in range(2))
    assert ("refused the API key" in refused, KEY in refused) == (True, False)
    assert "can generate but not chat" in toolless


def test_a_lost_encryption_key_is_reported_everywhere_and_breaks_nothing_else(admin, root, settings):
    save(admin, api_key=KEY)
    settings.ENCRYPTION_KEY = "another"
    record("chat.message", text="Still recorded.")
    assert "Unreadable" in admin.get(PAGE).text
    assert [problem.id for problem in checks.stored_keys(databases=["default"])] == ["team.unreadable-key"]
    with pytest.raises(ModelError, match="enter it again"):
        async_to_sync(connections.model_for("chat", root).complete)(Call([], 1), Listener())
