"""A page with no template engine: only its scripts are code."""

import re

from context_aware.languages.core.language import Extraction
from context_aware.languages.typescript.language import JavaScript


class Html(JavaScript):
    name = "html"
    is_template = True

    def claims(self, path: str, text: str) -> bool:
        return bool(re.search("<(?:script|SCRIPT)", text))

    def read(self, path: str, text: str) -> Extraction:
        from context_aware.languages.templates.facts import TemplateFacts

        facts = TemplateFacts(text.encode())
        facts.add_scripts(path, None)
        return facts.finish(is_nested=True)
