"""Made-up notes, and other people's libraries to write them in each format. Tests of the readers use these."""

import base64
import io
from typing import Any

from hypothesis import strategies as st

Note = list[tuple[str, list[str]]]  # each heading, and the lines under it
HEADINGS = ["Chief Complaint", "Allergies", "Medications", "Physical Examination", "Assessment", "Plan"]
UNITS = ["mg", "µg", "mL", "°C", "%", "mmol/L", "mg/m²", "x 10^9/L"]
NUMBERS = st.one_of(
    st.integers(0, 5000).map(str),
    st.decimals(0, 99, places=2).map(str),
    st.sampled_from(["1½", "120/80", "<5", ">7", "2-3", "±4", "~5", "1,000"]),
)
OPENINGS = ["Takes", "It was", "Salt & water", "Given {once}", "Left\\right | both", "Café", "Up to (about)"]
LINES = st.builds("{} {} {}.".format, st.sampled_from(OPENINGS), NUMBERS, st.sampled_from(UNITS))
NOTES = st.lists(
    st.tuples(st.sampled_from(HEADINGS), st.lists(LINES, min_size=1, max_size=3)),
    min_size=2,
    max_size=5,
    unique_by=lambda section: section[0],
).map(lambda note: sorted(note, key=lambda section: HEADINGS.index(section[0])))


def paragraphs(note: Note) -> list[tuple[str, bool]]:
    """Each line, and whether it is a heading."""
    return [pair for name, lines in note for pair in [(f"{name}:", True), *((line, False) for line in lines)]]


def plain(note: Note) -> str:
    return "\n".join(text for text, _ in paragraphs(note))


def as_html(note: Note) -> bytes:
    from lxml.html import builder, tostring

    blocks = [builder.H2(text) if is_heading else builder.DIV(text) for text, is_heading in paragraphs(note)]
    return bytes(tostring(builder.HTML(builder.BODY(*blocks))))


def as_docx(note: Note) -> bytes:
    import docx

    document, saved = docx.Document(), io.BytesIO()
    for text, is_heading in paragraphs(note):
        document.add_paragraph().add_run(text).bold = is_heading
    document.save(saved)
    return saved.getvalue()


def as_rtf(note: Note) -> bytes:
    from PyRTF.document.character import B
    from PyRTF.document.paragraph import Paragraph
    from PyRTF.Elements import Document
    from PyRTF.Renderer import Renderer

    document, saved = Document(), io.StringIO()
    section = document.NewSection()
    for text, is_heading in paragraphs(note):  # this library leaves escaping to its caller
        escaped = "".join(f"\\{c}" if c in "\\{}" else c if c.isascii() else f"\\u{ord(c)}?" for c in text)
        section.append(Paragraph(B(escaped) if is_heading else escaped))
    Renderer().Write(document, saved)
    return saved.getvalue().encode()


def as_pdf(note: Note) -> bytes:
    from xml.sax.saxutils import escape

    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    styles, saved = getSampleStyleSheet(), io.BytesIO()
    story = [Paragraph(escape(text), styles["h3" if bold else "Normal"]) for text, bold in paragraphs(note)]
    SimpleDocTemplate(saved).build(story)
    return saved.getvalue()


def as_hl7(note: Note) -> bytes:
    from hl7apy.core import Message

    message = Message("ORU_R01", version="2.5")
    message.msh.msh_9, message.msh.msh_10 = "ORU^R01", "made-up"
    segments = [message.to_er7()]
    for number, (text, _) in enumerate(paragraphs(note), 1):
        segments.append(_observation(number, text))
    return "\r".join(segments).encode()


def _observation(number: int, text: str) -> str:
    from hl7apy.base_datatypes import TX

    return f"OBX|{number}|TX|NOTE||{TX(text).to_er7()}||||||F"


def document_reference(content: bytes, content_type: str) -> bytes:
    from fhir.resources.R4B.documentreference import DocumentReference

    attachment = {"contentType": content_type, "data": base64.b64encode(content)}
    fields: dict[str, Any] = {"id": "made-up", "status": "current", "subject": {"reference": "Patient/7"}}
    return str(DocumentReference(**fields, content=[{"attachment": attachment}]).model_dump_json()).encode()


def as_fhir(note: Note) -> bytes:
    return document_reference(plain(note).encode(), "text/plain; charset=utf-8")


NOTE_WRITERS = {
    "html": as_html,
    "docx": as_docx,
    "rtf": as_rtf,
    "pdf": as_pdf,
    "hl7": as_hl7,
    "ndjson": as_fhir,
}
