"""`score`, and the inputs on which other tools give wrong numbers in silence."""

import json
import socket
import unicodedata

import pytest

from yiming.errors import InputError
from yiming.evaluation.comet import CometScores
from yiming.evaluation.metrics import neural
from yiming.evaluation.report.terminal import scores_text
from yiming.evaluation.scoring import score, score_files

REFERENCE = ["The cat sat on the mat today.", "It has been raining all week here."]
HYPOTHESIS = ["The cat sat on a mat today.", "It rained all week here."]
KOREAN = "오늘 날씨가 정말 좋아서 공원에 갔습니다."


def one(hypotheses, references, lang="de-en", **options):
    return score(hypotheses, references, lang, **options).systems["system"]


@pytest.fixture
def file(tmp_path):
    def write(name, lines, ending="\n", encoding="utf-8"):
        (tmp_path / name).write_bytes("".join(line + ending for line in lines).encode(encoding))
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize(
    ("lang", "hypothesis", "reference", "tokenizer"),
    [
        ("en-zh-CN", "今天的天气真的很好", "今天的天气真的不错", "tok:zh"),
        ("zh-CN", "今天的天气真的很好", "今天的天气真的不错", "tok:zh"),
        ("en-ja", "今日は天気がとても良いです", "今日は天気がとても悪いです", "tok:ja-mecab"),
        ("en-ko", KOREAN, KOREAN.replace("공원", "학교"), "tok:ko-mecab"),
        ("en-th", "วันนี้อากาศดีมาก", "วันนี้อากาศดีจัง", "tok:char"),
        ("en-hd", "आज मौसम बहुत अच्छा है", "आज मौसम बहुत अच्छा था", "tok:13a"),
    ],
)
def test_each_language_gets_its_tokenizer(lang, hypothesis, reference, tokenizer):
    bleu = one([hypothesis], [reference], lang)["bleu"]
    assert 50 < bleu.score < 100
    assert tokenizer in bleu.signature


@pytest.mark.parametrize(
    ("lang", "hypothesis", "reference"),
    [
        ("en-zh", "今天天气好", "今天天气差"),
        ("en-ja", "ありがとね", "ありがとう"),
        ("en-ja", "カメラマソ", "カメラマン"),
        ("en-th", "อากาส", "อากาศ"),
    ],
)
def test_ter_splits_unspaced_scripts(lang, hypothesis, reference):
    assert one([hypothesis], [reference], lang)["ter"].score == pytest.approx(20)


def test_files_of_different_length_stop_with_both_names_and_counts(yiming, file):
    ref, hyp = file("ref.txt", REFERENCE), file("hyp.txt", [*HYPOTHESIS, "More."])
    done = yiming("score", "--ref", ref, "--hyp", hyp, "--lang", "de-en", status=2)
    assert f"{hyp} has 3 lines but {ref} has 2" in done.stderr


@pytest.mark.parametrize(
    "saved",
    [
        lambda file: file("hyp", [HYPOTHESIS[0].replace(" ", "\u2028", 1), HYPOTHESIS[1]]),
        lambda file: file("hyp", [HYPOTHESIS[0].replace(" ", "\r", 1), HYPOTHESIS[1]]),
        lambda file: file("hyp", HYPOTHESIS, "\r\n"),
        lambda file: file("hyp", HYPOTHESIS, encoding="utf-8-sig"),
        lambda file: file("hyp", [f"\ufeff{line}" for line in HYPOTHESIS]),
        lambda file: file("hyp", [*HYPOTHESIS, "", ""]),
    ],
    ids=["U+2028", "lone CR", "CRLF", "BOM", "joined files with BOMs", "blank lines at the end"],
)
def test_a_file_as_people_save_it_scores_as_the_clean_one(file, saved):
    (found,) = score_files([saved(file)], [file("ref", REFERENCE)], "de-en").systems.values()
    for name, clean in one(HYPOTHESIS, REFERENCE).items():
        assert found[name].score == clean.score


def test_decomposed_hangul_is_the_same_text():
    found = one([unicodedata.normalize("NFD", KOREAN)], [KOREAN], "en-ko")
    assert [result.score for result in found.values()] == pytest.approx([100, 100, 0])


def test_a_blank_second_reference_is_absent():
    short = ["The cat sat on", "It has been raining"]
    alone = one(short, REFERENCE)
    for name, result in one(short, [REFERENCE, ["", " "]]).items():
        assert (result.score, result.signature) == (alone[name].score, alone[name].signature)
    assert alone["bleu"].score < 50


def test_a_segment_without_any_reference_is_left_out_and_named():
    scores = score(["Stray.", *HYPOTHESIS], ["", *REFERENCE], "de-en")
    assert scores.systems["system"]["ter"].score == one(HYPOTHESIS, REFERENCE)["ter"].score
    assert scores.lines == [2, 3]
    assert "line 1" in scores.notes[0]


def test_identical_systems_do_not_differ(file):
    hyp = file("hyp", HYPOTHESIS * 20)
    first, second = score_files([hyp, hyp], [file("ref", REFERENCE * 20)], "en").systems.values()
    assert [result.p_value for result in first.values()] == [None] * 3
    assert [result.p_value for result in second.values()] == [1] * 3


def test_two_word_segments_lead_with_chrf_and_say_why():
    scores = score(["red dress", "blue shoes"], ["red dress", "blue shoes"], "zh-en")
    found = {name: result.score for name, result in scores.systems["system"].items()}
    assert list(found.items()) == [("chrf", 100), ("exact", 100), ("bleu", 0), ("ter", 0)]
    assert "BLEU can be 0" in scores_text(scores)


def test_rouge_counts_chinese_characters():
    found = one(["威尔森山"], ["威尔逊山"], "en-zh", metrics=["ROUGE-1,rougeL", "bleu-2"])
    assert [result.score for result in found.values()] == pytest.approx([75, 75, 50])


def test_ter_passes_100_and_declares_its_scale():
    scores = score(["one two three four"], ["five"], "de-en", metrics=["ter"])
    ter = scores.to_json()["systems"]["system"]["ter"]
    assert (ter["score"], ter["higher_is_better"], ter["scale"]) == (400, False, [0, None])
    assert "TER ↓" in scores_text(scores)


def test_a_copied_source_is_flagged_beside_a_neural_score(monkeypatch):
    def flattering(rows, model):
        return CometScores([0.9 if row.hyp == row.src else 0.8 for row in rows], model)

    monkeypatch.setattr(neural, "comet_scores", flattering)
    sources = ["Die Katze saß heute auf der Matte.", "Hier regnet es schon die ganze Woche."]
    systems = {"real": HYPOTHESIS, "copy": sources}
    scores = score(systems, [REFERENCE, HYPOTHESIS], "de-en", sources=sources, metrics=["comet"])
    real, copy = (system["comet"] for system in scores.to_json()["systems"].values())
    assert (real["score"], real["untranslated"]) == (80, 0)
    assert (copy["score"], copy["untranslated"]) == (90, 2)
    assert "(2 untranslated)" in scores_text(scores)


def test_meteor_works_offline_and_names_its_variant(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    meteor = one(["The cats are running home"], ["the cat are runs home"], metrics=["meteor"])
    assert meteor["meteor"].score == pytest.approx(99.6)
    assert "stem:snowball-en|synonyms:no" in meteor["meteor"].signature


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lang": "en-xx"}, "cannot read 'en-xx'"),
        ({"lang": "klingon"}, "unknown language"),
        ({"metrics": ["blue"]}, "unknown metric 'blue'"),
        ({"metrics": ["comet"]}, "--src"),
        ({"tokenize": "spm"}, "unknown tokenizer"),
        ({"references": ["", " "]}, "holds no text"),
        ({"hypotheses": "ab"}, "not a list of segments"),
        ({"hypotheses": ["Fine.", "long " * 3000]}, "system, line 2: .*limit is 10,000"),
        ({"references": ["今天天气很好。", "下了一周的雨。"]}, "--lang ends with"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        score(**{"hypotheses": HYPOTHESIS, "references": REFERENCE, "lang": "de-en"} | change)


def test_the_command_prints_json_and_writes_each_segment(yiming, file, tmp_path):
    ref, hyp = file("ref.txt", REFERENCE), file("hyp.txt", HYPOTHESIS)
    arguments = "--ref", ref, "--hyp", hyp, "--hyp", "-", "--lang", "de-en", "--json"
    done = yiming(
        "score", *arguments, "--segments", tmp_path / "s.jsonl", stdin="\n".join(REFERENCE)
    )
    systems = json.loads(done.stdout)["systems"]
    assert list(systems) == [hyp, "-"]
    assert "p_value" not in systems[hyp]["bleu"]
    assert systems["-"]["bleu"]["score"] == 100
    assert 0 < systems["-"]["bleu"]["p_value"] <= 1
    rows = [json.loads(line) for line in (tmp_path / "s.jsonl").read_text().splitlines()]
    assert rows[3] == {"system": "-", "line": 2, "bleu": 100, "chrf": 100, "ter": 0}


def test_segment_scores_never_replace_an_input(file, tmp_path):
    ref = file("ref.tsv", REFERENCE)
    with pytest.raises(InputError, match="which this command"):
        score_files([file("hyp", HYPOTHESIS)], [ref], "de-en", segments=tmp_path / "ref.tsv")


def test_the_learned_score_forgives_a_synonym_more_than_a_wrong_word(labse):
    reference = "Die Jacke ist leider zu klein für meinen Sohn."
    outputs = {
        "same": reference,
        "synonym": "Die Jacke ist bedauerlicherweise zu klein für meinen Sohn.",
        "wrong": "Die Tasse ist leider zu kalt für meinen Hund.",
        "unrelated": "Morgen beginnt am Fluss ein großes Konzert.",
    }
    systems = {name: [text] for name, text in outputs.items()}
    source = ["Unfortunately the jacket is too small for my son."]
    found = score(systems, [reference], "en-de", sources=source, metrics=["learned"]).systems
    same, synonym, wrong, unrelated = (own["learned"].score for own in found.values())
    assert same > 99.9 > synonym > wrong > 25 > unrelated
