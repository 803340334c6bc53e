import json
import math
import os
import re
import shutil
import signal
import subprocess
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urldefrag

import numpy as np
import pytest
import sympy as sp
from click.testing import CliRunner

import verify
from theorems import Claim, InputError, Normal, catalogue, cdf, textbook
from theorems.vocabulary import AnyLaw
from verify.audits import Audit
from verify.checks import CheckResult, Witness
from verify.checks.account import account_of
from verify.checks.witnesses import recorded_witness
from verify.cli import main
from verify.figures import new_figure
from verify.report import certificates, counterexamples, markup

HOSTILE = "<script>alert(1)</script>\"'><img src=x>$\\frac$"
NAMED = ["predictability/theorem-3", "predictability/eq-3", "predictability/log-score-proper"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]

    def pictures(self):
        return [b64decode(url.partition(",")[2]).decode() for url in self.all("src")]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def checked(*claims):
    return verify.check(*claims, examples=3, workers=1)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return verify.write_report(checked(*NAMED), tmp_path_factory.mktemp("site")).parent


@pytest.fixture(scope="module")
def small():
    return checked(Claim(id="a", statement="x**2 >= 0"), Claim(id="b", statement="x**2 + 1 > 0"))


@pytest.fixture(scope="module")
def certificate():
    return verify.certify(lambda x: math.log(1 + x), "log(1 + x)", args="x", cases=300)


def test_a_refuted_claim_has_its_witness_pictures_flaw_and_repair(site):
    page = Page(site / "claims" / "predictability-theorem-3.html")
    claim = catalogue.paper_claims()[NAMED[0]]
    assert f"{math.log(2) - 1:.10f}" in page.text and claim.flaw in page.text
    assert f"{claim.repair} was not checked" in page.text
    assert "predictability-log-score-proper.html" in Page(site / "claims" / "predictability-eq-3.html").all(
        "href"
    )
    laws, scores = page.pictures()
    assert "p, the truth" in laws and "q, the forecast" in laws
    assert f"its mean, {(math.log(2) - 1) / 2:.4g}" in scores


def test_every_link_leads_somewhere_and_nothing_is_fetched(site):
    pages = {path: Page(path) for path in site.rglob("*.html")}
    assert len(pages) == len(NAMED) + 1
    for path, page in pages.items():
        assert all(url.startswith("data:") for url in page.all("src"))
        assert "script" not in dict(page.tags)
        for name, anchor in map(urldefrag, page.all("href")):
            assert (target := (path.parent / name).resolve() if name else path).is_file()
            assert not anchor or anchor in pages[target].all("id")


def test_every_formula_of_the_catalogue_is_typeset():
    for claim in [*catalogue.paper_claims().values(), *textbook.RESULTS]:
        account = account_of(claim)
        for formula in {formula for part in (account, *account.lemmas) for formula in part.formulas()}:
            html = markup.math(formula)
            assert "<math" in html and not re.search(r"Dummy|Infinity|\\|>_", html), (claim.id, formula)


def test_a_long_formula_is_not_cut_inside_a_bracket_of_any_shape():
    total = sp.Add(*sp.symbols("a:z"))
    assert [f for f in (sp.floor, sp.Abs, sp.sqrt) if "<code>" in markup.math(f(total) + 1)] == []


def test_a_long_name_stands_apart_from_its_neighbours():
    assert "a</mi><mspace" in markup.math(sp.Symbol("a") * sp.Symbol("bc"))


def test_wrapping_keeps_every_symbol_in_order():
    x = sp.Symbol("x")
    terms = sum(sp.Symbol(letter) * x**n for n, letter in enumerate("abcdefghjkmnpq"))
    whole = sp.Le((terms + 1) ** 2 * x, -terms)
    assert (html := markup.math(whole)).count("<math") > 10
    printed = re.sub(r"\\(left|right)|[\s{}^]", "", markup.Latex()(whole)).replace(r"\leq", "≤")
    assert html.striptags().replace(" ", "").replace("\N{MINUS SIGN}", "-") == printed


@pytest.mark.parametrize(
    ("id", "subject"),
    [
        ("predictability/theorem-6", "width of the support"),
        ("predictability/theorem-7", "width of the support"),
        ("kullback/uniform-score", "the limit"),
        ("kullback/exchange-nonzero", "probabilities"),
        ("properization/power-strictly-proper", "CDF"),
    ],
)
def test_pictures_are_chosen_by_content(id, subject):
    claim = replace(catalogue.paper_claims()[id], id="renamed")
    found = counterexamples.pictures(claim, Witness(recorded_witness(claim)))
    assert any(subject in picture.caption for picture in found)


def test_the_curve_of_most_entropy_touches_the_uniform_and_clears_the_witness():
    claim, axes = catalogue.paper_claims()["predictability/theorem-6"], new_figure().subplots()
    counterexamples._entropy_by_width(axes, claim, Witness(recorded_witness(claim)))
    curve, _, tent, flat = (line.get_xydata() for line in axes.lines)
    assert tent[0] == pytest.approx([2, 0.5]) and flat[0] == pytest.approx([2**0.5, math.log(2) / 2], 1e-5)
    assert np.interp(2**0.5, *curve.T) == pytest.approx(math.log(2) / 2, abs=1e-3)
    assert 0.5 < np.interp(2, *curve.T) < math.log(2 * math.pi * math.e / 6) / 2


def test_awkward_counterexamples_are_written_too(tmp_path):
    law = AnyLaw(sp.Symbol("P"))
    claims = [
        Claim(id="huge", statement="x < 10**400"),
        Claim(id="pole", statement="1/x < 5"),
        Claim(id="constant", statement="pi < 3"),
        Claim(id="vector", statement="fair_crps(xs, y) <= 1"),
        Claim(id="far", statement=cdf(law, 0) > 0.5, witness={law: Normal(20, 1)}),
    ]
    verify.write_report(checked(claims), tmp_path)
    assert Page(tmp_path / "index.html").all("class").count("badge refuted") == len(claims)


def drawn(draw, claim, values):
    axes = new_figure().subplots()
    return draw(axes, claim, Witness(values)) and [line.get_xydata() for line in axes.lines]


def test_a_picture_holds_the_mass_of_each_law_however_narrow():
    wide, narrow = AnyLaw(sp.Symbol("P")), AnyLaw(sp.Symbol("Q"))
    claim = Claim(id="a", statement=cdf(wide, 0) < cdf(narrow, 0))
    curves = drawn(
        counterexamples._laws, claim, {wide: Normal(0, 1), narrow: Normal(1, sp.Rational(1, 1000))}
    )
    assert [np.trapezoid(*curve.T[::-1]) for curve in curves] == pytest.approx([1, 1], abs=0.03)


def test_scores_are_drawn_at_the_outcomes_of_a_count_and_never_on_mixed_scales():
    def scores(left, right):
        means = (f"expected({score}, y, Poisson(2))" for score in (left, right))
        return drawn(counterexamples._scores, Claim(id="a", statement=" > ".join(means)), {})

    lie, *_ = scores("log_score(Poisson(1), y)", "log_score(Poisson(2), y)")
    assert lie[:4] == pytest.approx(np.array([[k, -1 - math.lgamma(k + 1)] for k in range(4)]), abs=1e-5)
    assert not scores("log_score(Poisson(1), y)", "crps(Point(2), y)")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (
            "x**2.5, 2**-3 and p[i]**(1 + alpha).",
            "x<sup>2.5</sup>, 2<sup>-3</sup> and p[i]<sup>1 + \u03b1</sup>.",
        ),
        ("x**f(y), x**p[i] or **bold**", "x**f(y), x**p[i] or **bold**"),
        ("`a <= pi**2` or `<b>`", "<code>a &lt;= pi**2</code> or <code>&lt;b&gt;</code>"),
        ("a <=> b at https://a.org/?pi=1", "a &lt;=&gt; b at https://a.org/?pi=1"),
        ("See pi/a b. Not pi/a bc", 'See <a href="#">pi/a b</a>. Not \u03c0/a bc'),
    ],
)
def test_prose_keeps_its_meaning(text, html):
    assert markup.prose(text, {"pi/a b": "#"}) == html


def test_the_verdict_is_computed_not_read(tmp_path):
    (tmp_path / "mine.py").write_text(
        'from theorems import Claim\nc = Claim(id="m/sq", statement="x**2 >= x")'
    )
    done = CliRunner().invoke(main, ["report", str(tmp_path / "out"), str(tmp_path / "mine.py"), "--json"])
    fields = json.loads(done.stdout)
    assert done.exit_code == 0 and fields["claims"][0]["verdict"] == "refuted"
    index, page = Page(Path(fields["index"])), Page(tmp_path / "out" / "claims" / "m-sq.html")
    assert "badge refuted" in index.all("class") and "badge proved" not in index.all("class")
    assert "The record expects this claim to be proved" in page.text and page.pictures()


def test_a_users_text_is_escaped_and_names_no_file(tmp_path):
    x, notes = sp.Symbol(HOSTILE), dict.fromkeys(("title", "source", "flaw", "repair", "remark"), HOSTILE)
    ids = [HOSTILE, "../../up", "A/b", "a-b"]
    verify.write_report(checked([Claim(id=id, statement=x**2 >= x, **notes) for id in ids]), tmp_path / "out")
    pages = list(tmp_path.rglob("*.html"))
    assert len(pages) == len(ids) + 1 and all(tmp_path / "out" in path.parents for path in pages)
    for page in map(Page, pages):
        assert HOSTILE in page.text and "script" not in dict(page.tags) and "x" not in page.all("src")


def test_a_new_report_replaces_only_the_old_one(tmp_path, small):
    verify.write_report(small, tmp_path)
    first = contents(tmp_path)
    verify.write_report(small, tmp_path)
    assert contents(tmp_path) == first
    (tmp_path / "notes.txt").write_text("mine")
    shutil.copy(tmp_path / "claims" / "b.html", tmp_path / "claims" / "kept.html")
    verify.write_report(CheckResult(small.claims[:1]), tmp_path)
    assert {path.name for path in contents(tmp_path)} == {
        "index.html",
        "style.css",
        "a.html",
        "kept.html",
        "notes.txt",
    }


@pytest.mark.parametrize("name", ["index.html", "claims", "claims/b.html"])
def test_a_users_file_in_the_way_stops_the_report(tmp_path, small, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=Path(name).name):
        verify.write_report(small, tmp_path)
    assert contents(tmp_path) == {Path(name): b"mine"}


@pytest.mark.parametrize("step", ["write_text", "replace"])
def test_an_interruption_leaves_one_whole_report(tmp_path, small, monkeypatch, step):
    verify.write_report(small, tmp_path / "new")
    verify.write_report(CheckResult(small.claims[:1]), tmp_path / "out")
    wanted, real, calls = contents(tmp_path / "new"), getattr(Path, step), []

    def interrupted(*args, **options):
        calls.append(args)
        if len(calls) == 3:
            signal.raise_signal(signal.SIGINT)
        return real(*args, **options)

    monkeypatch.setattr(Path, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        verify.write_report(small, tmp_path / "out")
    assert contents(tmp_path / "out") == wanted


def test_a_missing_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr("verify.report.find_spec", lambda name: name != "jinja2")
    done = CliRunner().invoke(main, ["report", str(tmp_path / "out")])
    assert done.exit_code == 2 and "scoreproof[report]" in done.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("as_audit", [False, True])
def test_a_certificate_shows_its_findings_and_errors(tmp_path, certificate, as_audit):
    named = replace(certificate, name=HOSTILE, args=(HOSTILE,))
    result = Audit(HOSTILE, "fail", (named,), {}) if as_audit else named
    page = Page(verify.write_report(result, tmp_path / "page.html"))
    assert HOSTILE in page.text and "script" not in dict(page.tags) and len(page.pictures()) == 1
    assert certificate.findings[0].reproducer in page.text
    wrong = sum(case.error > 1 for case in certificate.judged)
    assert wrong and f"{wrong} of {certificate.cases} cases" in page.text
    with pytest.raises(InputError, match="must end in"):
        verify.write_report(result, tmp_path / "scores.py")


def test_the_plot_leaves_out_constants_and_owns_up_to_faults_that_it_misses():
    result = verify.certify(lambda x, zero: np.add(x, np.ndim(x)), "x", args="x, 0", cases=50)
    assert list(dict(certificates._inputs(result))) == ["x"]
    assert result.verdict == "fail" and "arrays do not show" in certificates._errors(result).caption


@pytest.mark.parametrize(
    "values",
    [
        [-math.inf, -1e300, -1, -5e-324, 0, 1e-9, 2, math.inf],
        [0, 1e-300, 0.5, 1 - 1e-16, 1],
        [0, 1],
        [3],
        [0],
    ],
)
def test_inputs_keep_their_order_on_the_axis(values):
    places, _ = certificates._spread(np.array(values, float))
    assert np.isfinite(places).all() and (np.diff(places) > 0).all()


# Shows each page in a frame of a phone's width and of a desktop's, and writes down what it measures there.
PROBE = """<body><script>
const sizes = (frame) => {
  const page = frame.contentDocument, box = (element) => element.getBoundingClientRect();
  return {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    font: [...page.fonts].map((font) => font.status),
    broken: [...page.images].filter((image) => !image.naturalWidth).length,
    stacked: [...page.querySelectorAll("mfrac")].filter((f) => box(f).width)
      .map((f) => box(f.children[0]).top < box(f.children[1]).top),
    scrolling: [...page.querySelectorAll("div.formula")]
      .filter((f) => f.scrollWidth > f.clientWidth + 1).length,
  };
};
Promise.all(URLS.flatMap((src) => [390, 1100].map((width) => new Promise((resolve) => {
  const frame = Object.assign(document.createElement("iframe"), {src, width});
  frame.onload = () => Promise.all([...frame.contentDocument.fonts].map((font) => font.load()))
    .then(() => resolve({src, width, ...sizes(frame)}));
  document.body.append(frame);
})))).then((found) => { document.body.textContent = JSON.stringify(found); });
</script>"""
FLAGS = """headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync
    disable-component-update allow-file-access-from-files virtual-time-budget=60000 dump-dom"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_pages_lay_out_in_a_browser(tmp_path, site, certificate):
    wide = Claim(id=f"{'a' * 150}/b", title="c" * 200, source="d" * 200, statement="x < 10**80")
    verify.write_report(checked(wide), tmp_path)
    paths = [
        *site.rglob("*.html"),
        *tmp_path.rglob("*.html"),
        verify.write_report(certificate, tmp_path / "certificate.html"),
    ]
    (probe := tmp_path / "probe.html").write_text(
        PROBE.replace("URLS", json.dumps([p.as_uri() for p in paths]))
    )
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = [*FLAGS.split(), f"user-data-dir={tmp_path / 'profile'}", *["no-sandbox"] * is_root]
    command = [shutil.which("chromium"), *(f"--{flag}" for flag in flags), probe.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout
    found = json.loads(re.search(r"<body>(.*)</body>", dom, re.S)[1])
    assert len(found) == 2 * len(paths) and any(page["stacked"] for page in found)
    for page in found:
        assert (page["overflow"], page["font"], page["broken"]) == (0, ["loaded"], 0), page
        assert all(page["stacked"]), page
        assert page["width"] < 1000 or site.as_uri() not in page["src"] or not page["scrolling"], page
