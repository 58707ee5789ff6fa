"""Word files, all made here."""

import io
import sys

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import section_markov as sm
from section_markov.structure import word
from section_markov.structure.outline import find_headings
from section_markov.structure.word import docx_text


def topics(text):
    return sm.learn_from_headings([text]).labelled[0].topics


def word_file():
    document, saved = docx.Document(), io.BytesIO()
    document.add_heading("Clinic letter", 0)
    document.add_heading("Examination", 1)
    document.add_heading("Lungs", 2)
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].merge(cells[1]).text = "Clear."
    style = document.styles.add_style("Ours", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
    style.base_style = document.styles["Heading 1"]
    document.add_paragraph("Plan", style)
    document.add_paragraph("Rest.")
    document.save(saved)
    return saved.getvalue()


def test_word_text_is_read_as_word_shows_it():
    def run(text):
        return f"<w:r><w:t xml:space='preserve'>{text}</w:t></w:r>"

    def control(content, properties=""):
        return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"

    box = f"<w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent>"
    compatibility = "http://schemas.openxmlformats.org/markup-compatibility/2006"
    content = (
        f"<w:p>{run('Allergic to ')}<w:moveFrom>{run('nuts')}</w:moveFrom><w:ins>{run('latex')}</w:ins>"
        f"<w:fldSimple>{run(', eggs')}</w:fldSimple>{control(run(' and soy.'))}"
        f"{control(run('Click here'), '<w:showingPlcHdr/>')}"
        f"<w:r><mc:AlternateContent xmlns:mc='{compatibility}'><mc:Choice>{box}</mc:Choice>"
        f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p>"
    )
    document, saved = docx.Document(), io.BytesIO()
    xml = control(content).replace("<w:sdt>", f"<w:sdt {docx.oxml.ns.nsdecls('w')}>", 1)
    document.element.body.insert(0, docx.oxml.parse_xml(xml))
    document.save(saved)
    assert docx_text(saved.getvalue()) == "Allergic to latex, eggs and soy.\nBoxed."


def test_word_styles_and_tables():
    text = docx_text(word_file())
    assert text == "Clinic letter\n# Examination\n## Lungs\nClear.\n# Plan\nRest."
    assert topics(text) == ["examination", "plan"]


@pytest.mark.parametrize("length", [0, 3, 2000])
def test_a_truncated_word_file(length):
    with pytest.raises(sm.InputError, match="damaged"):
        docx_text(word_file()[:length])


def test_a_word_file_past_the_limit(monkeypatch):
    monkeypatch.setattr(word, "MAX_CHARACTERS", 10)
    with pytest.raises(sm.InputError, match="unpacks to more than 100 bytes"):
        docx_text(word_file())


def test_word_files_need_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "docx", None)
    with pytest.raises(sm.InputError, match=r"section-markov\[docx\]"):
        docx_text(b"")


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def style(name, content, kind="paragraph"):
    return f"<w:style w:type='{kind}' w:styleId='{name}'><w:name w:val='{name}'/>{content}</w:style>"


def styled(name):
    return f"<w:pPr><w:pStyle w:val='{name}'/></w:pPr>"


STYLES = [
    style("Outlined", "<w:pPr><w:outlineLvl w:val='1'/></w:pPr>"),
    style("Child", "<w:basedOn w:val='Heading1'/>"),
    style("Grandchild", "<w:basedOn w:val='Child'/>"),
    style("Demoted", "<w:basedOn w:val='Heading1'/><w:pPr><w:outlineLvl w:val='9'/></w:pPr>"),
    style("Loop", "<w:basedOn w:val='Loop'/>"),
    style("Loud", "<w:rPr><w:b/></w:rPr>"),
    style("Greek", "<w:rPr><w:rFonts w:ascii='Symbol'/></w:rPr>", "character"),
    style("Unseen", "<w:rPr><w:vanish/></w:rPr>", "character"),
]
RAISED = "<w:vertAlign w:val='superscript'/>"


def read(*paragraphs):
    def element(xml):
        return docx.oxml.parse_xml(f"<w:body {docx.oxml.ns.nsdecls('w', 'm')}>{xml}</w:body>")[0]

    document, saved = docx.Document(), io.BytesIO()
    document.styles.element.extend(map(element, STYLES))
    document.element.body[:0] = [element(f"<w:p>{paragraph}</w:p>") for paragraph in paragraphs]
    document.save(saved)
    return docx_text(saved.getvalue())


def form(control):
    return f"<w:r><w:fldChar w:fldCharType='begin'><w:ffData>{control}</w:ffData></w:fldChar></w:r>"


CHOICES = "<w:listEntry w:val='mild'/><w:listEntry w:val='severe'/>"


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        (form("<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>") + run(" Latex"), "☒ Latex"),
        (form("<w:checkBox><w:default w:val='1'/><w:checked w:val='0'/></w:checkBox>"), "☐"),
        (form(f"<w:ddList><w:result w:val='1'/>{CHOICES}</w:ddList>"), "severe"),
        (form(f"<w:ddList>{CHOICES}</w:ddList>"), "mild"),
        (run("1", "<w:strike/>") + run("0 mg", "<w:dstrike/>") + run("5 mg"), "~~10 mg~~5 mg"),
        (styled("Outlined") + run("Plan"), "## Plan"),
        ("<w:pPr><w:outlineLvl w:val='0'/></w:pPr>" + run("Plan"), "# Plan"),
        (styled("Grandchild") + run("Plan"), "# Plan"),
        (styled("Demoted") + run("Contents"), "**Contents**"),
        (styled("Loop") + run("Plan"), "Plan"),
        (styled("Loud") + run("Plan: ") + run("Rest.", "<w:b w:val='0'/>"), "**Plan:** Rest."),
        (run("Plan", "<w:rStyle w:val='Strong'/>"), "**Plan**"),
        (run("Clear.") + "<w:r><w:br w:type='page'/></w:r>" + run("PLAN", "<w:b/>"), "Clear.\n**PLAN**"),
        (run("50 ") + "<w:r><w:sym w:font='Symbol' w:char='F06D'/></w:r>" + run("g"), "50 µg"),
        (run("50 ") + run("m", "<w:rStyle w:val='Greek'/>") + run("g"), "50 µg"),
        (run("\uf0b3 38\uf0b0", "<w:rFonts w:ascii='Symbol'/>"), "≥ 38°"),
        (run("50 \uf06d", "<w:rFonts w:hAnsi='Symbol'/>") + run("g"), "50 µg"),
        (
            "<w:r><w:sym w:font='Wingdings' w:char='F0FE'/><w:sym w:font='Odd' w:char='0041'/></w:r>",
            "☑\ufffd",
        ),
        (run("10") + run("-", RAISED) + run("9", RAISED) + run("/l"), "10⁻⁹/l"),
        (run("2") + run("nd", RAISED) + run(" of 2") + run("n", RAISED), "2nd of 2^n"),
        (run("Rest") + run(" more", "<w:vanish/>") + run("!", "<w:rStyle w:val='Unseen'/>"), "Rest"),
        (run("2") + "<w:r><w:noBreakHyphen/></w:r>" + run("3") + "<w:r><w:tab/></w:r>" + run("a"), "2-3\ta"),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            "1/2",
        ),
    ],
)
def test_a_paragraph_reads_as_it_looks(paragraph, text):
    assert read(paragraph) == text


def test_typed_signs_are_no_markup():
    lines = [run("\tIndented."), run("# Asthma"), run("```"), run("&lt;none&gt;")]
    text = read(styled("Child") + run("Problems"), *lines, styled("Child") + run("Plan"))
    assert [heading.name for heading in find_headings(text)] == ["problems", "plan"]


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_note_follows_the_paragraph_that_refers_to_it(kind):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("Give aspirin.")._p.append(
        parse_xml(f'<w:r {nsdecls("w")}><w:{kind}Reference w:id="2"/></w:r>')
    )
    document.add_heading("Plan")
    note = f'<w:{kind} w:id="2"><w:p><w:r><w:t>Not with warfarin.</w:t></w:r></w:p></w:{kind}>'
    part = Part(
        PackURI(f"/word/{kind}s.xml"), "text/xml", f"<w:{kind}s {nsdecls('w')}>{note}</w:{kind}s>".encode()
    )
    document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, f"{kind.upper()}S"))
    document.save(saved)
    assert docx_text(saved.getvalue()) == "Give aspirin.\n(Not with warfarin.)\n# Plan"
