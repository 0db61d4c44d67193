"""How each provider spells a streamed reply and an error."""

import json
from uuid import uuid4

from codegen.llm.providers import DEFAULT_MODELS


def sse(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


class Wire:
    content_type = "text/event-stream"
    sends_retry_after = True
    model = "scripted"

    def __init__(self, request):
        self.body, self.id = request.body, uuid4().hex

    def start(self, say):
        return ""

    def tokens(self, say):
        if isinstance(say.usage, tuple):
            return say.usage
        return len(json.dumps(self.body)) // 4, (len(say.text) + len(str(say.tools or "")) + 3) // 4


class OpenAI(Wire):
    base_path, endpoint = "/v1", "/chat/completions"
    errors = {
        401: ("invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
        404: ("invalid_request_error", "model_not_found", "The model does not exist."),
        429: ("requests", "rate_limit_exceeded", "Rate limit reached for requests."),
    }
    overflow = (
        "invalid_request_error",
        "context_length_exceeded",
        "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
    )

    def chunk(self, **fields):
        head = {"id": f"chatcmpl-{self.id}", "object": "chat.completion.chunk", "created": 1}
        return sse({**head, "model": self.body["model"], **fields})

    def delta(self, finish=None, **delta):
        return self.chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def start(self, say):
        return self.delta(role="assistant", content="")

    def text(self, piece):
        return self.delta(content=piece)

    def end(self, say):
        out = ""
        for index, (name, arguments) in enumerate(say.tools):
            head = {"index": index, "id": f"call_{uuid4().hex[:24]}", "type": "function"}
            out += self.delta(tool_calls=[{**head, "function": {"name": name, "arguments": ""}}])
            for half in halves(as_text(arguments)):
                out += self.delta(tool_calls=[{"index": index, "function": {"arguments": half}}])
        out += self.delta("tool_calls" if say.tools and say.finish == "stop" else say.finish)
        if say.usage and self.body.get("stream_options", {}).get("include_usage"):
            sent, written = self.tokens(say)
            usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
            details = {"prompt_tokens_details": {"cached_tokens": say.cached_tokens}}
            out += self.chunk(choices=[], usage=usage | details)
        return out + "data: [DONE]\n\n"

    def broken(self):
        return sse({"error": {"message": "The server had an error.", "type": "server_error", "code": None}})

    def error(self, fail):
        other = ("server_error" if fail.status >= 500 else "invalid_request_error", None, "It failed.")
        type, code, message = self.overflow if fail.overflow else self.errors.get(fail.status, other)
        error = {"message": fail.message or message, "type": type, "param": None, "code": code}
        return 400 if fail.overflow else fail.status, {"error": error}


class Responses(OpenAI):
    """OpenAI's newer API, where litellm sends a recent model's calls that have tools."""

    endpoint = "/responses"
    # Here litellm streams only the models that it knows.
    model = DEFAULT_MODELS["openai"]

    def event(self, type, **fields):
        self.sequence = getattr(self, "sequence", -1) + 1
        return f"event: {type}\n" + sse({"type": type, "sequence_number": self.sequence, **fields})

    def response(self, status, **fields):
        head = {"id": f"resp_{self.id}", "object": "response", "created_at": 1, "model": self.body["model"]}
        return {**head, "status": status, "output": [], **fields}

    def message(self, status, *texts):
        content = [{"type": "output_text", "text": text, "annotations": []} for text in texts]
        return {"id": "msg_1", "type": "message", "role": "assistant", "status": status, "content": content}

    def start(self, say):
        out = self.event("response.created", response=self.response("in_progress"))
        return out + self.event(
            "response.output_item.added", output_index=0, item=self.message("in_progress")
        )

    def text(self, piece):
        place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
        return self.event("response.output_text.delta", **place, delta=piece)

    def end(self, say):
        output = [self.message("completed", say.text)]
        out = self.event("response.output_item.done", output_index=0, item=output[0])
        for index, (name, arguments) in enumerate(say.tools, 1):
            item = {
                "id": f"fc_{index}",
                "type": "function_call",
                "call_id": f"call_{uuid4().hex}",
                "name": name,
            }
            out += self.event("response.output_item.added", output_index=index, item=item | {"arguments": ""})
            for half in halves(as_text(arguments)):
                place = {"item_id": item["id"], "output_index": index}
                out += self.event("response.function_call_arguments.delta", **place, delta=half)
            output.append(item | {"arguments": as_text(arguments), "status": "completed"})
            out += self.event("response.output_item.done", output_index=index, item=output[-1])
        sent, written = self.tokens(say)
        usage = {"input_tokens": sent, "output_tokens": written, "total_tokens": sent + written}
        usage["input_tokens_details"] = {"cached_tokens": say.cached_tokens}
        reason = {"stop": None, "length": "max_output_tokens", "content_filter": "content_filter"}[say.finish]
        status, details = ("incomplete", {"reason": reason}) if reason else ("completed", None)
        response = self.response(status, output=output, usage=usage, incomplete_details=details)
        return out + self.event(f"response.{status}", response=response)

    def broken(self):
        error = {"code": "server_error", "message": "The server had an error."}
        return self.event("response.failed", response=self.response("failed", error=error))


class Anthropic(Wire):
    base_path, endpoint = "", "/v1/messages"
    errors = {
        400: ("invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
        401: ("authentication_error", "invalid x-api-key"),
        404: ("not_found_error", "model: scripted"),
        429: ("rate_limit_error", "This request would exceed the rate limit for your organization."),
        529: ("overloaded_error", "Overloaded"),
    }

    def event(self, type, **fields):
        return f"event: {type}\n" + sse({"type": type, **fields})

    def open_tool(self, index, name):
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex[:24]}", "name": name, "input": {}}
        return self.event("content_block_start", index=index, content_block=block)

    def arguments(self, index, text):
        delta = {"type": "input_json_delta", "partial_json": text}
        return self.event("content_block_delta", index=index, delta=delta)

    @property
    def forced_tool(self):
        """Structured output is a forced tool call, so the text is sent as that tool's input."""
        return self.body.get("tool_choice", {}).get("name")

    def start(self, say):
        sent = self.tokens(say)[0] - say.cached_tokens
        usage = {"input_tokens": sent, "cache_read_input_tokens": say.cached_tokens, "output_tokens": 1}
        message = {"id": f"msg_{self.id}", "type": "message", "role": "assistant", "content": []}
        out = self.event("message_start", message={**message, "model": self.body["model"], "usage": usage})
        if self.forced_tool:
            return out + self.open_tool(0, self.forced_tool)
        block = {"type": "text", "text": ""}
        return out + self.event("content_block_start", index=0, content_block=block) + self.event("ping")

    def text(self, piece):
        if self.forced_tool:
            return self.arguments(0, piece)
        return self.event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})

    def end(self, say):
        out = self.event("content_block_stop", index=0)
        for index, (name, arguments) in enumerate(say.tools, 1):
            out += self.open_tool(index, name)
            out += "".join(self.arguments(index, half) for half in halves(as_text(arguments)))
            out += self.event("content_block_stop", index=index)
        natural = "tool_use" if say.tools or self.forced_tool else "end_turn"
        reason = {"stop": natural, "length": "max_tokens", "content_filter": "refusal"}[say.finish]
        delta, usage = {"stop_reason": reason, "stop_sequence": None}, {"output_tokens": self.tokens(say)[1]}
        return out + self.event("message_delta", delta=delta, usage=usage) + self.event("message_stop")

    def broken(self):
        return self.event("error", error={"type": "overloaded_error", "message": "Overloaded"})

    def error(self, fail):
        status = 400 if fail.overflow else fail.status
        type, message = self.errors.get(status, ("api_error", "Internal server error"))
        return status, {"type": "error", "error": {"type": type, "message": fail.message or message}}


class Gemini(Wire):
    base_path, endpoint = "/v1beta", ":streamGenerateContent"
    sends_retry_after = False
    # A bad key is a 400 here, and the time to wait is in the body.
    errors = {
        400: (400, "INVALID_ARGUMENT", "The input token count (1200000) exceeds the maximum number of "
              "tokens allowed (1048576)."),
        401: (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
        404: (404, "NOT_FOUND", "models/scripted is not found for API version v1beta."),
        429: (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and "
              "billing details."),
    }  # fmt: skip

    def candidate(self, parts, usage=None, **fields):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **fields}
        return sse({"candidates": [candidate], "responseId": self.id, **(usage or {})})

    def text(self, piece):
        return self.candidate([{"text": piece}])

    def end(self, say):
        sent, written = self.tokens(say)
        counts = {
            "promptTokenCount": sent,
            "candidatesTokenCount": written,
            "totalTokenCount": sent + written,
        }
        usage = {"usageMetadata": counts | {"cachedContentTokenCount": say.cached_tokens}}
        if any(isinstance(arguments, str) for _, arguments in say.tools):
            return self.candidate([], usage, finishReason="MALFORMED_FUNCTION_CALL")
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in say.tools]
        reason = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}[say.finish]
        return self.candidate(parts or [{"text": ""}], usage, finishReason=reason)

    def broken(self):
        return sse({"error": {"code": 503, "message": "The model is overloaded.", "status": "UNAVAILABLE"}})

    def error(self, fail):
        other = (fail.status, "INTERNAL", "An internal error has occurred.")
        status, name, message = self.errors.get(400 if fail.overflow else fail.status, other)
        error = {"code": status, "message": fail.message or message, "status": name}
        if fail.retry_after is not None:
            type = "type.googleapis.com/google.rpc.RetryInfo"
            error["details"] = [{"@type": type, "retryDelay": f"{fail.retry_after}s"}]
        return status, {"error": error}


class Ollama(Wire):
    base_path, endpoint = "", "/api/chat"
    content_type = "application/x-ndjson"
    errors = {
        400: "the input length exceeds the context length",
        401: "unauthorized",
        404: "model 'scripted' not found",
        429: "too many requests",
    }

    def line(self, message, **fields):
        head = {"model": self.body["model"], "created_at": "2026-01-01T00:00:00Z", "done": False}
        return (
            json.dumps({**head, "message": {"role": "assistant", "content": "", **message}, **fields}) + "\n"
        )

    def text(self, piece):
        return self.line({"content": piece})

    def end(self, say):
        # Ollama parses the arguments itself, and reports those that it cannot.
        if malformed := [arguments for _, arguments in say.tools if isinstance(arguments, str)]:
            return json.dumps({"error": f"error parsing tool call: raw='{malformed[0]}'"}) + "\n"
        calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in say.tools]
        sent, written = self.tokens(say)
        last = self.line({}, done=True, done_reason=say.finish, prompt_eval_count=sent, eval_count=written)
        return (self.line({"tool_calls": calls}) if calls else "") + last

    def broken(self):
        return json.dumps({"error": "an error was encountered while running the model"}) + "\n"

    def error(self, fail):
        status = 400 if fail.overflow else fail.status
        return status, {
            "error": fail.message or self.errors.get(status, "llama runner process has terminated")
        }


FORMATS = {
    "openai": OpenAI,
    "openai/responses": Responses,
    "anthropic": Anthropic,
    "gemini": Gemini,
    "ollama": Ollama,
}


def for_path(path):
    return next((wire for wire in FORMATS.values() if wire.endpoint in path), None)
