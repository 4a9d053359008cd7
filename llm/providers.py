"""The providers that an operator can pick, and the addresses of their OpenAI-compatible APIs."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from llm.spec import OPENAI_URL

# The parts of an address that only the operator knows.
PLACEHOLDER = re.compile(r"RESOURCE|REGION")


@dataclass(frozen=True)
class Provider:
    label: str
    address: str = ""
    # A hosted provider fetches an image from outside the operator's network, so it is sent images by default.
    hosted: bool = True
    lists_models: bool = True


PROVIDERS = {
    "openai": Provider("OpenAI", OPENAI_URL),
    # Azure lists the models that could be deployed, but a call must name a deployment.
    "azure": Provider("Azure", "https://RESOURCE.openai.azure.com/openai/v1", lists_models=False),
    "anthropic": Provider("Anthropic", "https://api.anthropic.com/v1"),
    "gemini": Provider("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    "openrouter": Provider("OpenRouter", "https://openrouter.ai/api/v1"),
    "bedrock": Provider("Bedrock", "https://bedrock-runtime.REGION.amazonaws.com/openai/v1"),
    "groq": Provider("Groq", "https://api.groq.com/openai/v1"),
    "deepseek": Provider("DeepSeek", "https://api.deepseek.com/v1"),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", hosted=False),
    "vllm": Provider("vLLM", "http://localhost:8000/v1", hosted=False),
    "llamacpp": Provider("llama.cpp", "http://localhost:8080/v1", hosted=False),
    "other": Provider("Another", hosted=False),
}


def provider_at(base_url: str) -> str:
    """Returns the hosted provider that has this address's host, or "other"."""
    host = urlsplit(base_url).netloc
    for name, provider in PROVIDERS.items():
        pattern = PLACEHOLDER.sub("[a-z0-9-]+", re.escape(urlsplit(provider.address).netloc))
        if provider.hosted and re.fullmatch(pattern, host):
            return name
    return "other"
