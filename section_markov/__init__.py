from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._compat.moved import MOVED, install

install()

# The public, stable names and their modules. They load on first use, so that importing the package is instant.
_MODULE_OF = {
    "Document": "documents",
    "InputError": "documents",
    "Section": "documents",
    "Metrics": "evaluation.metrics",
    "compare": "evaluation.metrics",
    "evaluate": "evaluation.metrics",
    "carry_over": "evaluation.speech",
    "Pin": "search.pins",
    "Segmenter": "models.segmenter",
    "Scorer": "models.scorers",
    "Explanation": "models.searching",
    "Probabilities": "models.searching",
    "CueMatcher": "models.baseline_models",
    "SectionMarkovModel": "models.counting_models",
    "SentenceTagger": "models.baseline_models",
    "decode_scores": "models.own_scores",
    "load_model": "models.methods",
    "make_model": "models.methods",
    "segment": "models.methods",
    "load_corpus": "datasets.corpora",
    "DiscriminativeModel": "models.discriminative_model",
    "EncoderModel": "models.encoder_model",
    "segment_frame": "io.frames",
    "CohesionModel": "models.cohesion_model",
    "read_documents": "io.reading",
    "read_texts": "io.reading",
    "read_transcript": "io.reading",
    "Transcript": "io.transcripts",
    "write_documents": "io.writing",
    "learn_from_headings": "structure.heading_topics",
    "Grouping": "structure.heading_groups",
}
__all__ = list(_MODULE_OF)

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from .documents import Document as Document
    from .documents import InputError as InputError
    from .documents import Section as Section
    from .evaluation.metrics import Metrics as Metrics
    from .evaluation.metrics import compare as compare
    from .evaluation.metrics import evaluate as evaluate
    from .evaluation.speech import carry_over as carry_over
    from .search.pins import Pin as Pin
    from .models.segmenter import Segmenter as Segmenter
    from .models.scorers import Scorer as Scorer
    from .models.searching import Explanation as Explanation
    from .models.searching import Probabilities as Probabilities
    from .models.baseline_models import CueMatcher as CueMatcher
    from .models.counting_models import SectionMarkovModel as SectionMarkovModel
    from .models.baseline_models import SentenceTagger as SentenceTagger
    from .models.own_scores import decode_scores as decode_scores
    from .models.methods import load_model as load_model
    from .models.methods import make_model as make_model
    from .models.methods import segment as segment
    from .datasets.corpora import load_corpus as load_corpus
    from .models.discriminative_model import DiscriminativeModel as DiscriminativeModel
    from .models.encoder_model import EncoderModel as EncoderModel
    from .io.frames import segment_frame as segment_frame
    from .models.cohesion_model import CohesionModel as CohesionModel
    from .io.reading import read_documents as read_documents
    from .io.reading import read_texts as read_texts
    from .io.reading import read_transcript as read_transcript
    from .io.transcripts import Transcript as Transcript
    from .io.writing import write_documents as write_documents
    from .structure.heading_topics import learn_from_headings as learn_from_headings
    from .structure.heading_groups import Grouping as Grouping


def __getattr__(name: str) -> Any:
    if f"{__name__}.{name}" in MOVED:
        return import_module(f".{name}", __name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
