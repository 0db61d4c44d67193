"""How each provider spells a streamed reply and an error, and which requests its documents say it refuses."""

import hashlib
import json
import re
from uuid import uuid4

from codegen.llm.providers import DEFAULT_MODELS


def sse(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def signature(*signed):
    return hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()


class Wire:
    content_type = "text/event-stream"
    sends_retry_after = True
    model = "scripted"

    def __init__(self, request, aliases):
        self.request, self.body, self.id = request, request.body, uuid4().hex
        name = self.body.get("model") or request.path
        #: The model behind the name that was asked for.
        self.real = aliases.get(name, name)

    @classmethod
    def serves(cls, path):
        return path.startswith(cls.base_path) and cls.endpoint in path

    @property
    def cap(self):
        caps = [self.body.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens")]
        return next(filter(None, caps))

    def objections(self):
        yield from ()

    def start(self, say):
        return ""

    def ping(self):
        return ": keep-alive\n\n"

    def tokens(self, say):
        if isinstance(say.usage, tuple):
            return say.usage
        written = (len(say.text) + len(str(say.tools or "")) + 3) // 4
        return len(json.dumps(self.body)) // 4, written + say.thinking_tokens


class OpenAI(Wire):
    base_path, endpoint = "/v1", "/chat/completions"
    errors = {
        401: ("invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
        403: ("invalid_request_error", "model_not_found", "This project does not have access to the model."),
        404: ("invalid_request_error", "model_not_found", "The model does not exist."),
        429: ("requests", "rate_limit_exceeded", "Rate limit reached for requests."),
    }
    overflow = (
        "invalid_request_error",
        "context_length_exceeded",
        "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
    )

    @classmethod
    def serves(cls, path):
        return path.endswith(cls.endpoint) and (cls.base_path == "/v1" or path.startswith(cls.base_path))

    @property
    def reasons(self):
        return self.real.startswith("gpt-6")

    def objections(self):
        if self.reasons and "max_tokens" in self.body:
            yield "Unsupported parameter: max_tokens is not supported. Use max_completion_tokens instead."
        if self.reasons and self.body.get("tools"):
            yield "Function tools with reasoning_effort are not supported here. Use /v1/responses instead."
        if self.real.startswith("gpt-4") and "reasoning_effort" in self.body:
            yield "Unrecognized request argument supplied: reasoning_effort"
        for message in self.body["messages"]:
            if (
                self.real.startswith("deepseek")
                and message.get("tool_calls")
                and not message.get("reasoning_content")
            ):
                yield "The reasoning_content in the thinking mode must be passed back to the API."

    def usage(self, say):
        sent, written = self.tokens(say)
        return {
            "prompt_tokens": sent,
            "completion_tokens": written,
            "total_tokens": sent + written,
            "prompt_tokens_details": {"cached_tokens": say.cached_tokens},
            "completion_tokens_details": {"reasoning_tokens": say.thinking_tokens},
        }

    def thoughts(self, say):
        """OpenAI's own models show none here. Compatible servers do."""
        return (
            ""
            if self.reasons
            else "".join(self.delta(reasoning_content=half) for half in halves(say.thinking))
        )

    def chunk(self, **fields):
        head = {"id": f"chatcmpl-{self.id}", "object": "chat.completion.chunk", "created": 1}
        return sse({**head, "model": self.body["model"], **fields})

    def delta(self, finish=None, **delta):
        return self.chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def start(self, say):
        refusal = "".join(self.delta(refusal=half) for half in halves(say.refusal) if half)
        return self.delta(role="assistant", content="") + (say.thinking and self.thoughts(say)) + refusal

    def text(self, piece):
        return self.delta(content=piece)

    def end(self, say):
        out = ""
        for index, (name, arguments) in enumerate(say.tools):
            head = {"index": index, "id": f"call_{uuid4().hex[:24]}", "type": "function"}
            out += self.delta(tool_calls=[say.mangle({**head, "function": {"name": name, "arguments": ""}})])
            for half in halves(as_text(arguments)):
                out += self.delta(tool_calls=[say.mangle({"index": index, "function": {"arguments": half}})])
        out += self.delta("tool_calls" if say.tools and say.finish == "stop" else say.finish)
        if say.usage and self.body.get("stream_options", {}).get("include_usage"):
            out += self.chunk(choices=[], usage=self.usage(say))
        return out + "data: [DONE]\n\n"

    def broken(self):
        return sse({"error": {"message": "The server had an error.", "type": "server_error", "code": None}})

    def error(self, fail):
        other = ("server_error" if fail.status >= 500 else "invalid_request_error", None, "It failed.")
        type, code, message = self.overflow if fail.overflow else self.errors.get(fail.status, other)
        error = {"message": fail.message or message, "type": type, "param": None, "code": code}
        return 400 if fail.overflow else fail.status, {"error": error}


class Responses(OpenAI):
    """OpenAI's newer API, the only one at which its current models take tools."""

    endpoint = "/responses"
    model = DEFAULT_MODELS["openai"]

    def objections(self):
        if not self.body.get("stream"):
            yield "This server only streams."
        if self.real.startswith("gpt-4") and self.body.get("reasoning"):
            yield "Unsupported parameter: reasoning.effort is not supported with this model."

    def as_strict(self, name, arguments):
        """A tool is made strict unless it opts out, and the model must then give every argument."""
        for tool in self.body.get("tools", []):
            if tool["name"] == name and tool.get("strict") is not False and isinstance(arguments, dict):
                return dict.fromkeys(tool["parameters"].get("properties", {}), 1) | arguments
        return arguments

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
        out += self.event("response.output_item.added", output_index=0, item=self.message("in_progress"))
        place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
        return out + (say.refusal and self.event("response.refusal.delta", **place, delta=say.refusal))

    def text(self, piece):
        place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
        return self.event("response.output_text.delta", **place, delta=piece)

    def end(self, say):
        output = [self.message("completed", say.text)]
        out = self.event("response.output_item.done", output_index=0, item=output[0])
        for index, (name, wanted) in enumerate(say.tools, 1):
            arguments = self.as_strict(name, wanted)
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
        usage["output_tokens_details"] = {"reasoning_tokens": say.thinking_tokens}
        reason = {"stop": None, "length": "max_output_tokens", "content_filter": "content_filter"}[say.finish]
        status, details = ("incomplete", {"reason": reason}) if reason else ("completed", None)
        response = self.response(status, output=output, usage=usage, incomplete_details=details)
        return out + self.event(f"response.{status}", response=response)

    def broken(self):
        error = {"code": "server_error", "message": "The server had an error."}
        return self.event("response.failed", response=self.response("failed", error=error))


class Claude(Wire):
    """The rules for thinking, which hold wherever Claude is served."""

    @property
    def always_thinks(self):
        return bool(re.search(r"claude-sonnet-5.5", self.real))

    def sign(self, thinking, before=None):
        """A block is bound to the system prompt, the tools and all the messages before it."""
        prefix = [self.body.get(name) for name in ("system", "tools", "toolConfig")]
        return signature(prefix, self.body["messages"][:before], thinking)

    def thinking_objections(self, thinking, blocks_of):
        """`blocks_of` gives a message's thinking blocks, each as its text and signature."""
        if self.always_thinks and thinking.get("type") in ("enabled", "disabled"):
            yield f"thinking.type.{thinking['type']} is not supported for this model."
        if not self.always_thinks and thinking.get("type") == "adaptive":
            yield "adaptive thinking is not supported on this model"
        for index, message in enumerate(self.body["messages"]):
            if any(signed != self.sign(text, index) for text, signed in blocks_of(message)):
                yield f"messages.{index}.content.0: Invalid `signature` in `thinking` block."


class Anthropic(Claude):
    base_path, endpoint = "", "/v1/messages"
    errors = {
        400: ("invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
        401: ("authentication_error", "invalid x-api-key"),
        403: ("permission_error", "This key does not have access to the model."),
        404: ("not_found_error", "model: scripted"),
        429: ("rate_limit_error", "This request would exceed the rate limit for your organization."),
        529: ("overloaded_error", "Overloaded"),
    }

    def event(self, type, **fields):
        return f"event: {type}\n" + sse({"type": type, **fields})

    def objections(self):
        def blocks_of(message):
            blocks = message["content"] if isinstance(message["content"], list) else []
            return [(each["thinking"], each["signature"]) for each in blocks if each["type"] == "thinking"]

        yield from self.thinking_objections(self.body.get("thinking", {}), blocks_of)
        if self.forced_tool and (self.always_thinks or self.body.get("thinking")):
            yield "Thinking may not be enabled when tool_choice forces tool use."

    def ping(self):
        return self.event("ping")

    def thoughts(self, say):
        block = {"type": "thinking", "thinking": "", "signature": ""}
        deltas = [
            {"type": "thinking_delta", "thinking": half} for half in halves(say.thinking.strip()) if half
        ]
        deltas.append({"type": "signature_delta", "signature": self.sign(say.thinking.strip())})
        return (
            self.event("content_block_start", index=0, content_block=block)
            + "".join(self.event("content_block_delta", index=0, delta=delta) for delta in deltas)
            + self.event("content_block_stop", index=0)
        )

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
        out = self.event("message_start", message={**message, "model": self.real, "usage": usage})
        #: The index of the text's block.
        self.first = int(bool(say.thinking))
        out += say.thinking and self.thoughts(say)
        if self.forced_tool:
            return out + self.open_tool(0, self.forced_tool)
        block = {"type": "text", "text": ""}
        return out + self.event("content_block_start", index=self.first, content_block=block) + self.ping()

    def text(self, piece):
        if self.forced_tool:
            return self.arguments(0, piece)
        return self.event(
            "content_block_delta", index=self.first, delta={"type": "text_delta", "text": piece}
        )

    def end(self, say):
        out = self.event("content_block_stop", index=self.first)
        for index, (name, arguments) in enumerate(say.tools, self.first + 1):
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
        403: (403, "PERMISSION_DENIED", "This project does not have access to the model."),
        404: (404, "NOT_FOUND", "models/scripted is not found for API version v1beta."),
        429: (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and "
              "billing details."),
    }  # fmt: skip

    @property
    def cap(self):
        config = self.body["generationConfig"]
        return config.get("max_output_tokens") or config["maxOutputTokens"]

    def objections(self):
        """Gemini 3 wants back the signature of the first call in each step of the present turn."""
        turns = self.body["contents"]
        asked = max(
            i for i, turn in enumerate(turns) if turn["role"] == "user" and "text" in turn["parts"][0]
        )
        for turn in turns[asked:]:
            calls = [part for part in turn["parts"] if "function_call" in part or "functionCall" in part]
            if "gemini-3" in self.real and calls and not calls[0].get("thoughtSignature"):
                yield "Function call is missing a thought_signature in functionCall parts."

    def start(self, say):
        return say.thinking and self.candidate([{"text": say.thinking, "thought": True}])

    def candidate(self, parts, usage=None, **fields):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **fields}
        return sse({"candidates": [candidate], "responseId": self.id, **(usage or {})})

    def text(self, piece):
        return self.candidate([{"text": piece}])

    def end(self, say):
        sent, written = self.tokens(say)
        counts = {
            "promptTokenCount": sent,
            "candidatesTokenCount": written - say.thinking_tokens,
            "thoughtsTokenCount": say.thinking_tokens,
            "totalTokenCount": sent + written,
        }
        usage = {"usageMetadata": counts | {"cachedContentTokenCount": say.cached_tokens}}
        if any(isinstance(arguments, str) for _, arguments in say.tools):
            return self.candidate([], usage, finishReason="MALFORMED_FUNCTION_CALL")
        parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in say.tools]
        if parts and say.thinking:
            parts[0]["thoughtSignature"] = signature(say.thinking)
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
        403: "this account does not have access to the model",
        404: "model 'scripted' not found",
        429: "too many requests",
    }

    @property
    def cap(self):
        return self.body["options"]["num_predict"]

    def start(self, say):
        return say.thinking and self.line({"thinking": say.thinking})

    def ping(self):
        return self.line({})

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
