from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib.admin.widgets import AdminTextInputWidget

from codegen.llm import access
from codegen.llm.providers import DEFAULT_MODELS
from codegen.model import ModelError
from codegen.origins import origin_of
from editing.forms import EditForm
from team import keys
from team.models import Connection

Provider = Connection.Provider

#: Each of these has no usable address of its own.
NEEDS_URL = {
    Provider.COMPATIBLE: "A compatible server needs its URL.",
    Provider.AZURE: "Azure OpenAI needs the resource's endpoint, such as https://NAME.openai.azure.com.",
}
#: Without a key, these would use the machine's own cloud identity, or none.
NEEDS_KEY = (Provider.AZURE, Provider.BEDROCK, Provider.VERTEX)
KEYLESS_AT_A_URL = (*DEFAULT_MODELS, Provider.OPENROUTER)


class ConnectionForm(EditForm):
    model = forms.CharField(
        max_length=150,
        required=False,
        widget=AdminTextInputWidget,
        help_text="The provider's name for it; on Azure, the deployment's. OpenAI, Anthropic and Gemini "
        f"have defaults: {', '.join(DEFAULT_MODELS.values())}.",
    )
    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=8000,
        widget=forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"}),
        help_text="Stored encrypted and never shown again. Leave it empty to keep the stored one. Bedrock "
        "also takes ACCESS_KEY_ID:SECRET. For Vertex AI, paste a service account's JSON key file.",
    )
    #: A key that was typed into a form that was then refused, encrypted.
    typed_key = forms.CharField(required=False, widget=forms.HiddenInput)
    remove_key = forms.BooleanField(label="Remove the stored key", required=False)

    class Meta:
        help_texts = {
            "name": "Your own label for this connection.",
            "base_url": "For Azure, or a compatible server such as http://localhost:8080/v1. Otherwise only "
            "if it is not at the provider's usual address.",
            "region": "For Bedrock, such as us-east-1. For Vertex AI, if it is not global.",
            "base_model": "If the name above is your own, the model behind it, such as "
            f"{DEFAULT_MODELS['openai']}. It gives the listed prices and abilities.",
            "effort": "For models that reason. More effort takes longer and costs more.",
            "input_price": "US dollars for a million tokens. If empty, the listed price applies, if any.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["effort"].required = False
        self.key = self.data.get("api_key", "").strip() or keys.unseal(
            keys.TYPED_KEY, self.data.get("typed_key", "")
        )
        if self.key:
            self.change(typed_key=keys.seal(keys.TYPED_KEY, self.key))
            self.fields[
                "api_key"
            ].help_text = "The key that you typed is kept for this form. Type to replace it."

    def clean_base_url(self) -> str:
        url = self.cleaned_data["base_url"]
        if url and self.cleaned_data.get("provider") == Provider.AZURE:
            url = access.azure_url(url)
        if url and (not origin_of(url) or urlsplit(url).query):
            raise forms.ValidationError(
                "Enter an http:// or https:// address, with no key or password in it."
            )
        return url

    def clean_api_key(self) -> None:
        if self.key and self.cleaned_data.get("provider") == Provider.VERTEX:
            try:
                access.service_account(self.key)
            except ModelError as error:
                raise forms.ValidationError(str(error)) from None
        elif not all("!" <= character <= "~" for character in self.key):
            raise forms.ValidationError("A key has no spaces or special characters. Copy it again.")

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        data = self.cleaned_data
        provider, data["effort"] = data["provider"], data["effort"] or Connection.Effort.LOW
        # OpenRouter has models of its own, such as openrouter/auto.
        if provider != Provider.OPENROUTER or data["model"].count("/") > 1:
            data["model"] = data["model"].removeprefix(f"{provider}/") or DEFAULT_MODELS.get(provider, "")
        if not data["model"]:
            self.add_error("model", "Name the model.")
        if provider in NEEDS_URL and not data["base_url"]:
            self.add_error("base_url", NEEDS_URL[provider])
        if provider == Provider.BEDROCK and not data["region"]:
            self.add_error("region", "Bedrock needs a region, such as us-east-1.")
        if (data["input_price"] is None) != (data["output_price"] is None):
            self.add_error("output_price", "Give both prices or neither.")
        if not self.errors:
            self._take_key(data)

    def _take_key(self, data: dict[str, Any]) -> None:
        connection, provider = self.instance, data["provider"]
        if self.key or data.get("remove_key"):
            connection.encrypted_key = keys.encrypt(self.key)
        elif connection.encrypted_key and {"provider", "base_url"} & set(self.changed_data):
            # Otherwise an admin could read the stored key by sending it to a server of their own.
            self.add_error("api_key", "Enter the key again to use it at another address.")
        needs_key = provider in NEEDS_KEY or (provider in KEYLESS_AT_A_URL and not data["base_url"])
        if needs_key and not connection.encrypted_key:
            self.add_error("api_key", "This provider needs a key.")
