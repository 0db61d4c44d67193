"""The wire formats and rules of those who serve others' models: Azure, AWS, Google Cloud, OpenRouter."""

import json
import struct
import zlib
from functools import cache
from urllib.parse import parse_qs
from uuid import uuid4

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import exceptions, jwt

from tests.support.wire_formats import (
    Anthropic,
    Claude,
    Gemini,
    OpenAI,
    Responses,
    as_text,
    halves,
    signature,
)

ACCESS_TOKEN = "ya29.scripted"


class Azure(OpenAI):
    base_path = "/openai/v1"


class AzureResponses(Responses):
    base_path = "/openai/v1"


class OpenRouter(OpenAI):
    base_path, model = "/api/v1", "lab/scripted"
    #: In US dollars, for any call.
    charge = 0.0125

    def objections(self):
        for message in self.body["messages"]:
            details = message.get("reasoning_details", [])
            if "gemini-3" in self.real and message.get("tool_calls") and not details:
                yield "Gemini models require reasoning details to be preserved in each request."
            if any(each.get("signature") != signature(each["text"]) for each in details):
                yield "Invalid signature in thinking block."

    def ping(self):
        return ": OPENROUTER PROCESSING\n\n"

    def thoughts(self, say):
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        out = "".join(
            self.delta(reasoning=half, reasoning_details=[detail | {"text": half}])
            for half in halves(say.thinking)
        )
        return out + self.delta(reasoning_details=[detail | {"signature": signature(say.thinking)}])

    def usage(self, say):
        return super().usage(say) | {"cost": self.charge}


class OnVertex:
    base_path = ""

    @classmethod
    def serves(cls, path):
        return "/projects/our-project/locations/" in path and cls.endpoint in path

    def objections(self):
        if self.request.headers.get("authorization") != f"Bearer {ACCESS_TOKEN}":
            yield "Request had invalid authentication credentials."
        yield from super().objections()


class VertexGemini(OnVertex, Gemini):
    model = "gemini-scripted"


class VertexClaude(OnVertex, Anthropic):
    endpoint = ":streamRawPredict"

    def objections(self):
        if "model" in self.body or self.body.get("anthropic_version") != "vertex-2023-10-16":
            yield "The model goes in the URL, and anthropic_version in the body."
        yield from super().objections()


@cache
def _private_key():
    return rsa.generate_private_key(65537, 2048)


def service_account(origin):
    """A key file whose tokens come from the scripted server at `origin`."""
    pem = _private_key().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "project_id": "our-project", "private_key_id": "1"}
    email = "globe@our-project.iam.gserviceaccount.com"
    return json.dumps(
        account | {"private_key": pem.decode(), "client_email": email, "token_uri": f"{origin}/token"},
        indent=2,
    )


def grant_token(form):
    """Google's token endpoint, which takes an assertion signed with the account's key."""
    public = (
        _private_key()
        .public_key()
        .public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    )
    try:
        claims = jwt.decode(parse_qs(form.decode())["assertion"][0], certs=public)
    except exceptions.GoogleAuthError:
        claims = {}
    if claims.get("iss", "").startswith("globe@"):
        return 200, {"access_token": ACCESS_TOKEN, "expires_in": 3599, "token_type": "Bearer"}
    return 400, {"error": "invalid_grant", "error_description": "Invalid grant: account not found"}


class Bedrock(Claude):
    """ConverseStream, in AWS's binary event stream."""

    base_path, endpoint = "", "/converse-stream"
    content_type = "application/vnd.amazon.eventstream"
    model = "converse/scripted"
    errors = {
        400: (400, "Input is too long for requested model."),
        401: (403, "Authentication failed: Please make sure your API Key is valid."),
        403: (403, "This account does not have access to the model."),
        404: (404, "Model not found."),
        429: (429, "Too many requests, please wait before trying again."),
    }

    @property
    def cap(self):
        return self.body["inferenceConfig"]["maxTokens"]

    def objections(self):
        def blocks_of(message):
            found = [each["reasoningContent"] for each in message["content"] if "reasoningContent" in each]
            return [(each["reasoningText"]["text"], each["reasoningText"]["signature"]) for each in found]

        blocks = [block for message in self.body["messages"] for block in message["content"]]
        if not self.request.headers.get("authorization", "").startswith(("Bearer ", "AWS4-HMAC-SHA256 ")):
            yield "Missing Authentication Token"
        if any("toolUse" in block for block in blocks) and "toolConfig" not in self.body:
            yield "The toolConfig field must be defined when using toolUse and toolResult content blocks."
        if any("text" in block and not block["text"].strip() for block in blocks):
            yield "The text field in the ContentBlock object is blank."
        thinking = self.body.get("additionalModelRequestFields", {}).get("thinking", {})
        yield from self.thinking_objections(thinking, blocks_of)

    def event(self, type, kind="event", **payload):
        names = {f":{kind}-type": type, ":content-type": "application/json", ":message-type": kind}
        headers = b"".join(
            bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
            for name, value in names.items()
        )
        content = json.dumps(payload).encode()
        prelude = struct.pack(">II", 16 + len(headers) + len(content), len(headers))
        message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + content
        return message + struct.pack(">I", zlib.crc32(message))

    def delta(self, index, **delta):
        return self.event("contentBlockDelta", contentBlockIndex=index, delta=delta)

    def start(self, say):
        out, self.first = self.event("messageStart", role="assistant"), int(bool(say.thinking))
        if thinking := say.thinking.strip():
            out += b"".join(self.delta(0, reasoningContent={"text": half}) for half in halves(thinking))
        if say.thinking:
            out += self.delta(0, reasoningContent={"signature": self.sign(thinking)})
            out += self.event("contentBlockStop", contentBlockIndex=0)
        return out

    def ping(self):
        return self.text("")

    def text(self, piece):
        return self.delta(self.first, text=piece)

    def end(self, say):
        out = self.event("contentBlockStop", contentBlockIndex=self.first) if say.text else b""
        for index, (name, arguments) in enumerate(say.tools, self.first + 1):
            start = {"toolUse": {"toolUseId": f"tooluse_{uuid4().hex[:22]}", "name": name}}
            out += self.event("contentBlockStart", contentBlockIndex=index, start=start)
            out += b"".join(self.delta(index, toolUse={"input": half}) for half in halves(as_text(arguments)))
            out += self.event("contentBlockStop", contentBlockIndex=index)
        natural = "tool_use" if say.tools else "end_turn"
        reason = {"stop": natural, "length": "max_tokens", "content_filter": "content_filtered"}[say.finish]
        sent, written = self.tokens(say)
        usage = {"inputTokens": sent - say.cached_tokens, "cacheReadInputTokens": say.cached_tokens}
        usage |= {"outputTokens": written, "totalTokens": sent + written}
        return (
            out
            + self.event("messageStop", stopReason=reason)
            + self.event("metadata", usage=usage, metrics={"latencyMs": 1})
        )

    def broken(self):
        return self.event("internalServerException", "exception", message="The server had an error.")

    def error(self, fail):
        status, message = self.errors.get(400 if fail.overflow else fail.status, (fail.status, "It failed."))
        return status, {"message": fail.message or message}
