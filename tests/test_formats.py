"""What hospitals send is read as a person would see it. Every note here is made up."""

import base64
import cProfile
import csv
import html
import io
import json
import re
import subprocess
import sys
import zipfile
import zlib

import docx
import pandas as pd
import pypdf
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from note_writers import NOTE_WRITERS, NOTES, as_docx, as_pdf, document_reference, plain
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import section_markov as sm
from section_markov.io import writing

NOTE = [("Allergies", ["Latex."]), ("Plan", ["Give 50 µg."])]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Reads some content as a file of this name, and gives its documents, notices and errors."""
    folder = tmp_path_factory.mktemp("formats")

    def read(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        notes, errors = [], []
        documents = list(sm.read_texts(folder / name, on_note=notes.append, on_error=errors.append))
        return documents, "\n".join(notes), "\n".join(map(str, errors))

    return read


def text_of(read, name, content):
    documents, _, errors = read(name, content)
    assert not errors
    return "\n".join(document.text for document in documents).strip()


def composition(document):
    return json.loads(next(writing.WRITERS["fhir"]([sm.segment(document)])))


def exported_words(document):
    divs = " ".join(section["text"]["div"] for section in composition(document)["section"])
    return (
        html.unescape(re.sub("<[^>]*>", " ", divs)).replace("μ", "µ").split()
    )  # PDF's Symbol font has a Greek mu


@pytest.mark.parametrize("suffix", NOTE_WRITERS)
@settings(max_examples=20)
@given(note=NOTES)
def test_every_format_gives_the_plain_notes_topics_numbers_and_units(read, suffix, note):
    (document,), notices, errors = read(f"note.{suffix}", NOTE_WRITERS[suffix](note))
    assert not notices and not errors
    assert sm.segment(document).topics == sm.segment(plain(note)).topics
    assert exported_words(document) == plain(note).split()


@pytest.mark.parametrize(
    ("suffix", "library"), [("rtf", "striprtf.striprtf"), ("pdf", "pypdf"), ("hl7", "hl7")]
)
def test_a_missing_extra_is_named(read, monkeypatch, suffix, library):
    content = NOTE_WRITERS[suffix](NOTE)
    monkeypatch.setitem(sys.modules, library, None)
    assert f"section-markov[{suffix}]" in read(f"a.{suffix}", content)[2]


@pytest.mark.parametrize("suffix", ["rtf", "pdf", "hl7", "ndjson"])
def test_a_format_is_known_without_its_name_and_a_damaged_file_gives_no_traceback(read, suffix):
    content = NOTE_WRITERS[suffix](NOTE)
    assert text_of(read, "note.txt", content).endswith("g.")
    for at in range(0, len(content), len(content) // 40):
        for damaged in (content[:at], content[:at] + b"\\9(" + content[at + 9 :]):
            assert any(read(f"a.{suffix}", damaged))


@pytest.mark.parametrize("format", ["text", "markdown", "html", "fhir"])
@pytest.mark.parametrize("name", ["a.html", "a.md", "cell.csv"])
def test_a_struck_out_dose_never_joins_its_replacement(read, name, format):
    source = "<p>Plan: Warfarin <del>10</del><ins>5</ins> mg.</p>"
    content = {"a.html": source, "a.md": source[3:-4], "cell.csv": f"id,text\n1,{source}"}[name]
    written = "".join(writing.WRITERS[format]([sm.segment(read(name, content)[0][0])]))
    is_source = name == "a.md" and format in ("text", "markdown")
    assert ("<del>10</del><ins>5</ins> mg" if is_source else "Warfarin 5 mg") in written


def test_code_in_markdown_is_written_unchanged(read):
    text = "Use `a<b` here<br>"
    assert text in "".join(writing.as_markdown([sm.segment(read("a.md", text)[0][0])]))


# RTF


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"{\deleted 10}{\revised 5} mg{\v  secret}", "5 mg"),
        (r"\strike 10\strike0 5 mg \v x\plain y", "5 mg y"),
        (r"10\super 9\nosupersub /L, B{\sub 12}, 2{\up6 nd}", "10⁹/L, B12, 2nd"),
        (r"50 {\f1 m}g {\f1\'b3} 3{\f2\'e4}", "50 µg ≥ 3д"),
        (r'50 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1}}g', "50 µg"),
        (r'{\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt{\ul Leaflet}}}', "Leaflet"),
        (r"\trowd 2\cell 30\cell\row 4\_5 war\-farin", "2\t30\n4-5 warfarin"),
        (r"{\pntext 1.\tab}Rest\par{\listtext 2.\tab}Tea", "1.\tRest\n2.\tTea"),
        (r"\u-10179?\u-8649?\uc0\u181 g \{a\}", "😷µg {a}"),
        (r"2{\*\shppict{\pict\bin3 }}{}}30}{\rtf1 Next", "2 30\nNext"),
    ],
)
def test_rtf_reads_as_it_looks(read, body, text):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}{\f2\fcharset204 Arial Cyr;}}"
    assert text_of(read, "a.rtf", rf"{{\rtf1\ansi{fonts}{body}}}" + "\r\n\0") == text


def test_rtf_names_what_it_leaves_out(read):
    _, notices, _ = read("a.rtf", r"{\rtf1{\header\par}{\footer Ward}Rest{\footnote Not long.}{\strike x}}")
    assert notices.endswith("left out: footnotes, page footers, struck-out text")


CELL = r"{\rtf1\ansi \b Allergies:\b0  Latex.\par \b Plan:\b0  Drops.\par}"


def test_rtf_in_cells(read):
    table = io.StringIO()
    csv.writer(table).writerows([("id", "text"), (1, CELL), (2, CELL[:-9]), (3, CELL[:14]), (3, CELL[14:])])
    notes, notices, errors = read("a.csv", table.getvalue())
    assert (
        [note.id for note in notes] == ["1", "3"]
        and "offsets" in notices
        and "id 2: the RTF is cut" in errors
    )
    for note in [*notes, *read("a.jsonl", json.dumps({"text": CELL}))[0]]:
        assert [section.text for section in sm.segment(note)] == ["Allergies: Latex.\n", "Plan: Drops.\n"]
    with pytest.warns(UserWarning, match="offsets"):
        assert list(sm.segment_frame(pd.DataFrame({"text": [CELL]}))["topic"]) == ["allergies", "plan"]


# HL7


def message(*segments, id="M1", kind="ORU^R01"):
    return "\r".join([rf"MSH|^~\&|||||||{kind}|{id}|P|2.5", "PID|1||77^^^WARD", *segments]) + "\r"


@pytest.mark.parametrize(
    ("segments", "text"),
    [
        ([r"OBX|1|FT|R||\H\Plan:\N\\.br\Rest \T\ tea\.sp2\Home~Soon"], "Plan:\nRest & tea\n\nHome\nSoon"),
        (["OBX|1|TX|R||7 x 10^9/L & 1\\2", "OBX|2|TX|R||", "NTE|1||Late."], "7 x 10^9/L & 1\\2\n\nLate."),
        ([r"OBX|1|TX|R||50 \XC2\\XB5\g\X0D0A\Rest"], "50 µg\nRest"),
        (["OBX|1|TX|R||Rest\n\nand te", "ADD|a.||||||F"], "Rest\n\nand tea."),
        (["OBX|1|SN|^CRP||<^5|mg/L", "OBX|2|CE|^Culture||N^No growth^L"], "CRP: <5 mg/L\nCulture: No growth"),
        (["OBX|1|TX|71020&GDT||Clear.", "OBX|2|TX|71020&IMP||Normal."], "Clear.\nImpression:\nNormal."),
        (["OBX|1|TX|R||10 mg||||||W", "OBX|2|TX|R||5 mg||||||C"], "5 mg"),
        ([r"OBX|1|FT|R||{\E\rtf1 Plan:\E\pa", r"OBX|2|FT|R||r Rest.}"], "Plan:\nRest."),
        (["OBX|1|ED|R||^TEXT^HTML^Base64^" + base64.b64encode(b"<p>2</p>30").decode()], "2\n30"),
    ],
)
def test_hl7_reads_as_it_looks(read, segments, text):
    assert text_of(read, "a.hl7", message(*segments)) == text


def test_a_batch_of_framed_messages(read):
    attached = "OBX|1|ED|R||^application^pdf^Base64^" + base64.b64encode(as_pdf(NOTE)).decode()
    messages = [message(attached), message(kind="ADT^A01"), "MSH|\r", message("OBX|1|RP|R||report.pdf")]
    messages.append(message("OBX|1|TX|R||One.", "PID|2||88", "OBX|1|TX|R||Two.", id="M5"))
    notes, notices, errors = read(
        "a.hl7", "FHS|^~\\&\r" + "".join(f"\x0b{m}\x1c\r" for m in messages) + "FTS|1"
    )
    assert [(note.id, note.row["patient_id"], note.text[:4]) for note in notes] == [
        ("M1", "77", "Alle"),
        ("M5", "77", "One."),
        ("M5:2", "88", "Two."),
    ]
    assert "hold no report" in notices and "never fetched" in notices and len(errors.splitlines()) == 2


# FHIR


@pytest.mark.parametrize("suffix", ["html", "docx", "rtf", "pdf"])
def test_an_attachment_of_any_format_keeps_its_id_and_subject(read, suffix):
    label = "text/html" if suffix == "html" else "application/octet-stream"
    (note,), _, _ = read("a.ndjson", document_reference(NOTE_WRITERS[suffix](NOTE), label))
    assert (note.id, composition(note)["subject"]) == ("made-up", {"reference": "Patient/7"})
    assert exported_words(note) == plain(NOTE).split()


def test_a_bundle(read):
    def reference(id, status="current", **attachment):
        subject = {"identifier": {"system": "urn:ward", "value": "77"}, "display": "A patient"}
        content = [{"attachment": attachment}]
        return {
            "resourceType": "DocumentReference",
            "id": id,
            "status": status,
            "subject": subject,
            "content": content,
        }

    resources = [
        reference("inline", data="NTAgtWc=", contentType="text/plain; charset=ISO-8859-1"),
        reference("link", url="Binary/elsewhere"),
        reference("broken", data="*"),
        reference("wrong", "entered-in-error", data="UmVzdC4="),
        reference("picture", data="UmVzdC4=", contentType="image/png"),
        reference("beside", url="Binary/b"),
        {"resourceType": "Binary", "id": "b", "contentType": "text/plain", "data": "UmVzdC4="},
        {"resourceType": "Patient"},
    ]
    bundle = {"resourceType": "Bundle", "entry": [{"resource": resource} for resource in resources]}
    notes, notices, errors = read("a.json", json.dumps(bundle, indent=1))
    assert [(note.id, note.text) for note in notes] == [("inline", "50 µg"), ("beside", "Rest.")]
    assert composition(notes[0])["subject"] == resources[0]["subject"]
    assert re.search(r"(?s)id link.*never fetched.*id wrong.*entered-in-error.*1 Patient", notices)
    assert re.search(r"(?s)id broken.*Base64.*id picture.*image/png", errors)


# PDF


def drawn(*strings, then=lambda canvas: None, **options):
    saved = io.BytesIO()
    canvas = Canvas(saved, **options)
    for x, y, text in strings:
        canvas.drawString(x, y, text)
    then(canvas)
    canvas.save()
    return saved.getvalue()


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 500, 700)


@pytest.mark.parametrize(
    ("strings", "text"),
    [
        ([(50, 700, "2"), (99, 700, "30")], "2\t30"),
        ([(50, 700, "a"), (50, 686, "b"), (300, 700, "c"), (300, 686, "d")], "a\nb\nc\nd"),
        ([(50, 700, "Dose:"), (50, 686, "Days:"), (150, 700, "5"), (150, 686, "30")], "Dose:\t5\nDays:\t30"),
        (
            [(50, 700, "Allergies"), (50, 672, "Plan"), (50, 686, "Latex"), (50, 658, "Rest")],
            "Allergies\nLatex\nPlan\nRest",
        ),
        ([(300, 30, "Page 1"), (50, 700, "a"), (50, 686, "b")], "a\nb\n\nPage 1"),
        ([(50, 700, "100"), (50.3, 700, "100"), (-900, 700, "off the page")], "100"),
    ],
)
def test_a_pdf_is_read_in_the_order_that_a_person_would(read, strings, text):
    assert text_of(read, "a.pdf", drawn(*strings)) == text


def test_a_filled_form(read):
    def fill(canvas):
        canvas.acroForm.textfield(name="dose", value="5 mg", x=120, y=696, height=16)
        canvas.acroForm.checkbox(name="latex", checked=True, x=120, y=676, size=14)

    form = drawn((50, 700, "Dose:"), (50, 680, "Latex:"), then=fill)
    assert text_of(read, "a.pdf", form).split() == ["Dose:", "5", "mg", "Latex:", "☒"]


def test_scans_and_passwords(read):
    assert "needs OCR" in read("a.pdf", drawn((50, 800, "Fax, page 1"), then=scan))[2]
    notes, notices, _ = read("a.pdf", drawn((50, 700, "Rest."), then=lambda c: (c.showPage(), scan(c))))
    assert notes and notices.endswith("need OCR: 2")
    assert "password" in read("a.pdf", drawn((50, 700, "Rest."), encrypt="secret"))[2]


# Word


def word(body, prepare=lambda document: None):
    document, saved = docx.Document(), io.BytesIO()
    document.element.body[:0] = list(parse_xml(f"<w:body {nsdecls('w', 'm', 'r')}>{body}</w:body>"))
    prepare(document)
    document.save(saved)
    return saved.getvalue()


def run(text):
    return f"<w:r><w:t xml:space='preserve'>{text}</w:t></w:r>"


def math(tag, *children):
    inside = (child if child.startswith("<") else f"<m:r><m:t>{child}</m:t></m:r>" for child in children)
    return f"<m:{tag}>{''.join(inside)}</m:{tag}>"


def field(instruction, result):
    begin, separate, end = (
        f"<w:r><w:fldChar w:fldCharType='{k}'/></w:r>" for k in ("begin", "separate", "end")
    )
    return begin + instruction + separate + run(result) + end


HALF = math("f", math("num", "1"), math("den", "2"))


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        (math("oMath", "1", HALF), "1 1/2"),
        (run("1") + math("oMath", HALF) + run(" tablets"), "1 1/2 tablets"),
        (math("oMath", math("d", math("e", "140-age")), "×2"), "(140-age)×2"),
        (
            math("oMath", math("f", math("num", "a+b"), math("den", math("rad", math("e", "2"))))),
            "(a+b)/(√2)",
        ),
        (math("oMath", math("sSup", math("e", "10"), math("sup", "3")), "5"), "10^3 5"),
        (field("<w:r><w:instrText>IF</w:instrText></w:r>" + field("", "10"), "5") + run(" mg"), "5 mg"),
    ],
)
def test_equations_and_fields(read, paragraph, text):
    assert text_of(read, "a.docx", word(f"<w:p>{paragraph}</w:p>")) == text


def test_list_numbers(read):
    def prepare(document):
        for text, style in [("Rest", "List Number"), ("Tea", "List Bullet"), ("Home", "List Number")]:
            document.add_paragraph(text, style)
        document.sections[0].footer.paragraphs[0].text = "Ward 3"

    (note,), notices, _ = read("a.docx", word("", prepare))
    assert note.text == "1. Rest\nTea\n2. Home" and notices.endswith("left out: page footers")


@pytest.mark.parametrize(
    ("content_type", "content", "text"),
    [
        ("text/html", b"<p>Give <del>10</del>5 mg", "Give 5 mg"),
        ("application/rtf", rb"{\rtf1 Rest.}", "Rest."),
        (
            "message/rfc822",
            b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>a=3Db",
            "a=b",
        ),
        ("application/zip", as_docx([("Diet", [])]), "**Diet:**"),
        ("application/xml", b"<a/>", ""),
    ],
    ids=["html", "rtf", "mht", "docx", "xml"],
)
def test_an_embedded_file_is_read_or_named(read, content_type, content, text):
    def prepare(document):
        part = Part(PackURI("/word/chunk.dat"), content_type, content)
        document.part.rels.add_relationship(docx.opc.constants.RELATIONSHIP_TYPE.A_F_CHUNK, part, "chunk")

    (note,), notices, _ = read(
        "a.docx", word(f"<w:p>{run('Plan:')}</w:p><w:altChunk r:id='chunk'/>", prepare)
    )
    assert note.text == f"Plan:\n{text}".strip() and ("altChunk" in notices) == (not text)


def test_strict_ooxml(read):
    usual, strict = zipfile.ZipFile(io.BytesIO(as_docx(NOTE))), io.BytesIO()
    namespace = rb"http://schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006/"
    with zipfile.ZipFile(strict, "w") as archive:
        for name in usual.namelist():
            archive.writestr(name, re.sub(namespace, rb"http://purl.oclc.org/ooxml/\1/", usual.read(name)))
    assert text_of(read, "a.docx", strict.getvalue()) == text_of(read, "b.docx", as_docx(NOTE))


# Limits


@pytest.mark.parametrize("suffix", NOTE_WRITERS)
def test_ten_times_the_text_takes_about_ten_times_the_calls(read, suffix):
    def calls(copies):
        content = NOTE_WRITERS[suffix](NOTE * copies)
        with cProfile.Profile() as profile:
            "".join(
                writing.as_fhir(
                    sm.Document.from_parts([("plan", d.text)]) for d in read(f"a.{suffix}", content)[0]
                )
            )
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # imports
    assert calls(200) < 12 * calls(20)


def pdf_with_content(packed):
    writer, saved = pypdf.PdfWriter(), io.BytesIO()
    entries = {"__streamdata__": packed, "/Filter": pypdf.generic.NameObject("/FlateDecode")}
    stream = pypdf.generic.StreamObject.initialize_from_dictionary(
        {pypdf.generic.NameObject(key) if key[0] == "/" else key: value for key, value in entries.items()}
    )
    writer.add_blank_page(500, 500)[pypdf.generic.NameObject("/Contents")] = writer._add_object(stream)
    writer.write(saved)
    return saved.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
    packer = zlib.compressobj()
    megabyte = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    files = {
        "deep.rtf": b"{\\rtf1" + b"{" * 5_000_000,
        "wide.hl7": message("OBX|1|TX|R||" + "^" * 5_000_000).encode(),
        "deep.json": b'{"resourceType":"Bundle","entry":[{"resource":' * 12 + b"{}" + b"}]}" * 12,
        "gigabytes.pdf": pdf_with_content(megabyte + megabyte[2:] * 2000),
        "busy.pdf": pdf_with_content(zlib.compress(b"q Q " * 2_000_000)),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (600_000_000,) * 2);"
        "import section_markov as sm; assert not list(sm.read_texts(sys.argv[1], on_error=print))"
    )
    errors = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True).splitlines()
    assert len(errors) == len(files) and all("limit" in error for error in errors)
