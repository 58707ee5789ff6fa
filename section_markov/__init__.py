from importlib import import_module
from typing import TYPE_CHECKING, Any

# The public, stable names and their modules. They load on first use, so that importing the package is instant.
_MODULE_OF = {
    "Document": "documents",
    "InputError": "documents",
    "Section": "documents",
    "Metrics": "metrics",
    "compare": "metrics",
    "evaluate": "metrics",
    "carry_over": "speech",
    "Pin": "pins",
    "Segmenter": "segmenter",
    "Explanation": "segmenter",
    "Probabilities": "segmenter",
    "CueMatcher": "counting_models",
    "SectionMarkovModel": "counting_models",
    "SentenceTagger": "counting_models",
    "decode_scores": "own_scores",
    "load_model": "methods",
    "make_model": "methods",
    "segment": "methods",
    "load_corpus": "corpora",
    "DiscriminativeModel": "discriminative_model",
    "read_documents": "reading",
    "read_texts": "reading",
    "read_transcript": "reading",
    "Transcript": "transcripts",
    "write_documents": "writing",
    "learn_from_headings": "heading_topics",
    "Grouping": "heading_groups",
}
__all__ = list(_MODULE_OF)

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from .documents import Document as Document
    from .documents import InputError as InputError
    from .documents import Section as Section
    from .metrics import Metrics as Metrics
    from .metrics import compare as compare
    from .metrics import evaluate as evaluate
    from .speech import carry_over as carry_over
    from .pins import Pin as Pin
    from .segmenter import Segmenter as Segmenter
    from .segmenter import Explanation as Explanation
    from .segmenter import Probabilities as Probabilities
    from .counting_models import CueMatcher as CueMatcher
    from .counting_models import SectionMarkovModel as SectionMarkovModel
    from .counting_models import SentenceTagger as SentenceTagger
    from .own_scores import decode_scores as decode_scores
    from .methods import load_model as load_model
    from .methods import make_model as make_model
    from .methods import segment as segment
    from .corpora import load_corpus as load_corpus
    from .discriminative_model import DiscriminativeModel as DiscriminativeModel
    from .reading import read_documents as read_documents
    from .reading import read_texts as read_texts
    from .reading import read_transcript as read_transcript
    from .transcripts import Transcript as Transcript
    from .writing import write_documents as write_documents
    from .heading_topics import learn_from_headings as learn_from_headings
    from .heading_groups import Grouping as Grouping


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
