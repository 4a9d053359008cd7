"""A stand-in for each provider: its path, how it takes a key, what it rejects and the shape of its replies.

They follow the providers' documentation and the errors that their users report. All serve the good model.
"""

import json
from dataclasses import dataclass, field

from llm.images import text_of
from tests.support.stand_in import REASON, grade_for

KEY = "key-0123456789abcdef"


def invalid(message, status=400, code=None):
    return status, {
        "error": {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    }


def reply_format(body):
    return body.get("response_format", {}).get("type")


def has_image(body):
    return not isinstance(body["messages"][-1]["content"], str)


@dataclass
class Compatible:
    """A server that takes all of OpenAI's API. It counts the grades that it gave with an image in view."""

    provider = "other"
    path = "/v1"
    query = ""
    model = "good"
    key = KEY
    # What a judge that is set up with the defaults should end up with.
    sees_images = False
    lists_models = True

    images_seen: list = field(default_factory=list)

    def __call__(self, request):
        if request.path == f"{self.path}/models":
            return self.models(request)
        if request.path != f"{self.path}/chat/completions":
            return invalid("Not found.", 404)
        if refusal := self.check_key(request) or self.check(request.body):
            return refusal
        if request.body["model"] != self.model:
            return invalid("There is no such model.", 404, "model_not_found")
        if has_image(request.body):
            self.images_seen.append(request.body["messages"][-1]["content"][1]["image_url"]["url"])
        texts = [text_of(message) for message in request.body["messages"]]
        # The image's field would count as words of the document.
        shown = [
            {"content": "\n".join(line for line in t.split("\n") if not line.startswith("image: "))}
            for t in texts
        ]
        answer = json.dumps({"reason": REASON, "grade": grade_for("good", shown)})
        usage = {"prompt_tokens": sum(map(len, texts)) // 4, "completion_tokens": 20}
        choice = {
            "index": 0,
            "message": {"role": "assistant", **self.message(answer)},
            "finish_reason": "stop",
        }
        return self.body(
            {"object": "chat.completion", "model": self.model, "choices": [choice], "usage": usage}
        )

    def check_key(self, request):
        if self.key and request.headers["Authorization"] != f"Bearer {self.key}":
            return invalid("Incorrect API key.", 401, "invalid_api_key")
        return None

    def check(self, body):
        return None

    def message(self, answer):
        return {"content": answer}

    def body(self, completion):
        return completion

    def models(self, request):
        return self.check_key(request) or {"object": "list", "data": [{"id": self.model, "object": "model"}]}


class OpenAI(Compatible):
    """A reasoning model, which takes neither the older limit nor a temperature."""

    provider, model, sees_images = "openai", "gpt-5-mini", True

    def check(self, body):
        if "max_tokens" in body:
            return invalid("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if body.get("temperature", 1) != 1:
            return invalid("Unsupported value: 'temperature' does not support 0 with this model.")
        return None


class Azure(Compatible):
    """The dated API, whose address names a deployment and a version."""

    provider, model, sees_images, lists_models = "azure", "judge", True, False
    path, query = "/openai/deployments/judge", "?api-version=2024-10-21"

    def check_key(self, request):
        if request.parameters != {"api-version": "2024-10-21"}:
            return 404, {"error": {"code": "404", "message": "Resource not found"}}
        if request.headers["api-key"] != KEY or "Authorization" in request.headers:
            return 401, {"statusCode": 401, "message": "Unauthorized. Access token is missing or invalid."}
        return None

    def body(self, completion):
        return {**completion, "model": "gpt-4o-2024-11-20", "prompt_filter_results": [{"prompt_index": 0}]}


class Anthropic(Compatible):
    """It ignores `response_format`, and lists models only through its own API."""

    provider, model, sees_images = "anthropic", "claude-haiku-4-5", True

    def message(self, answer):
        return {"content": f"Here is my grade:\n\n```json\n{answer}\n```"}

    def models(self, request):
        if request.headers["x-api-key"] != KEY or not request.headers["anthropic-version"]:
            return 401, {"type": "error", "error": {"type": "authentication_error", "message": "No key."}}
        return {"data": [{"type": "model", "id": self.model}], "has_more": False}


class Gemini(Compatible):
    """It rejects fields that it doesn't know, and puts an error in a list."""

    provider, path, model, sees_images = "gemini", "/v1beta/openai", "gemini-2.5-flash", True

    def check(self, body):
        message = 'Invalid JSON payload received. Unknown name "store": Cannot find field.'
        error = {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}
        return (400, [{"error": error}]) if "store" in body else None

    def message(self, answer):
        return {"content": f"<thought>A 0 or a 3?</thought>{answer}"}

    def models(self, request):
        return self.check_key(request) or {"object": "list", "data": [{"id": f"models/{self.model}"}]}


class OpenRouter(Compatible):
    """A model with no vision. White space keeps the connection open until the reply comes."""

    provider, path, model = "openrouter", "/api/v1", "openai/gpt-oss-120b"

    def check(self, body):
        error = {"code": 404, "message": "No endpoints found that support image input"}
        return (404, {"error": error}) if has_image(body) else None

    def message(self, answer):
        return {"content": answer, "refusal": None, "reasoning": "It shares some words."}

    def body(self, completion):
        return b"\n   \n" + json.dumps({**completion, "provider": "Groq"}).encode()


class Bedrock(Compatible):
    """Its thinking comes first in the content, and this address has no list of models."""

    provider, path, model, lists_models = "bedrock", "/openai/v1", "openai.gpt-oss-120b-1:0", False

    def check(self, body):
        return (
            invalid("This model doesn't support images.", code="validation_error")
            if has_image(body)
            else None
        )

    def message(self, answer):
        return {"content": f'<reasoning>Perhaps {{"grade": 0}}. No.</reasoning>{answer}'}

    def models(self, request):
        return 404, b"<UnknownOperationException/>"


class Groq(Compatible):
    """A model with JSON mode, which needs the word in the prompt, but no schemas."""

    provider, path, model = "groq", "/openai/v1", "llama-3.3-70b-versatile"
    no_schemas = "This model does not support response format `json_schema`."
    no_images = "messages[1].content must be a string"

    def check(self, body):
        if reply_format(body) == "json_schema":
            return invalid(self.no_schemas)
        if reply_format(body) == "json_object" and "json" not in str(body["messages"]).lower():
            return invalid("'messages' must contain the word 'json' in some form.")
        return invalid(self.no_images) if has_image(body) else None


class DeepSeek(Groq):
    provider, path, model = "deepseek", "/v1", "deepseek-reasoner"
    no_schemas = "This response_format type is unavailable now"
    no_images = "Failed to deserialize the JSON body: unknown variant `image_url`, expected `text`"

    def message(self, answer):
        return {"content": answer, "reasoning_content": "It shares some words."}


class Ollama(Compatible):
    provider, model, key = "ollama", "qwen3:8b", ""

    def check(self, body):
        return invalid("invalid image input") if has_image(body) else None

    def message(self, answer):
        return {"content": answer, "reasoning": "It shares some words."}

    def body(self, completion):
        return {**completion, "system_fingerprint": "fp_ollama"}


class Vllm(Compatible):
    """Started with no reasoning parser, so the thinking stays in the content."""

    provider, model = "vllm", "Qwen/Qwen3-8B"

    def message(self, answer):
        return {"content": f"<think>\nA 0 or a 3?\n</think>\n\n{answer}", "tool_calls": []}


class LlamaCpp(Compatible):
    provider, model, key = "llamacpp", "models/judge.gguf", ""

    def body(self, completion):
        return {**completion, "timings": {"prompt_n": 1, "predicted_n": 20}}


STAND_INS = [
    OpenAI,
    Azure,
    Anthropic,
    Gemini,
    OpenRouter,
    Bedrock,
    Groq,
    DeepSeek,
    Ollama,
    Vllm,
    LlamaCpp,
    Compatible,
]
