"""Checks with real encoders."""

import numpy as np
import pytest

from yiming.errors import InputError
from yiming.evaluation.critical.cues import find_cues
from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, Encoder, load_encoder
from yiming.evaluation.hallucination import check
from yiming.evaluation.mos import predict_mos
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data

JACKET = "The jacket is waterproof and light, and its hood can be removed in the summer."
GERMAN, CHINESE = (
    "Die Jacke ist wasserdicht und leicht",
    "这件夹克防水又轻便，帽子在夏天可以拆下来。",
)
UNRELATED = "央行昨天宣布再次上调利率，股市随即大幅下跌。"


@pytest.mark.parametrize(
    ("hyp", "target", "kinds", "reason"),
    [
        (f"{GERMAN}, und ihre Kapuze lässt sich im Sommer abnehmen.", "de", [], ""),
        (CHINESE, "zh", [], ""),
        (UNRELATED, "zh", ["mistranslated"], "similarity 0."),
        (f"{GERMAN}.", "de", ["under-translation"], "removed in the summer"),
        (f"{GERMAN}, und der Minister trat am Montag zurück.", "de", ["mistranslated"], "Minister"),
        (f"{CHINESE}部长周一突然宣布辞职。", "zh", ["over-translation"], "辞职"),
    ],
)
def test_meaning(labse, hyp, target, kinds, reason):
    result = check([Row(JACKET, hyp, "en", target)])
    assert result.verdicts[0].kinds == kinds
    assert all(reason in finding.reason for finding in result.verdicts[0].findings)
    assert result.unchecked == ()


def test_short_queries(labse):
    rows = [Row("socks", hyp, "en", "zh") for hyp in ("袜子", "冰箱")]
    right, wrong = check(rows).verdicts
    assert (right.kinds, wrong.kinds) == ([], ["mistranslated"])
    assert right.risk < 0.5 < wrong.risk


def test_a_copy_is_no_good_translation_however_similar(labse):
    (verdict,) = check([Row(JACKET, JACKET, "en", "de")]).verdicts
    assert verdict.kinds == ["untranslated"]
    assert verdict.risk >= 0.9


def test_vectors_do_not_depend_on_the_batch(labse):
    (alone,) = labse.encode([JACKET])
    among = labse.encode(["", JACKET * 2, JACKET, JACKET.replace("light", "warm"), JACKET])
    assert among[2] is among[4]
    assert among[0].tokens.shape == (0, 768)
    assert np.allclose(alone.tokens, among[2].tokens, atol=1e-6)
    assert np.allclose(alone.vector, among[2].vector, atol=1e-6)


@pytest.mark.parametrize("filler", ["word ", "สินค้า"])
def test_the_end_of_a_long_text_counts(labse, filler):
    texts = [filler * 300 + end for end in ("jacket", "interest")]
    first, second = labse.encode(texts)
    assert len(first.tokens) >= 300
    assert first.spans[-1, 1] == len(texts[0])
    assert not np.array_equal(first.vector, second.vector)


def test_an_encoder_is_loaded_once(labse):
    assert load_encoder() is load_encoder(DEFAULT_ENCODER, layers=8)


def test_map_keeps_the_order_of_rows(labse):
    rows = [("one",), ("one two three", "four"), ("one two",)]
    lengths = labse.map(lambda i, found: (i, [len(e.ids) for e in found]), rows)
    assert lengths == [(0, [1]), (1, [3, 1]), (2, [2])]


@pytest.fixture
def small_model(tmp_path, monkeypatch):
    """A real, small sentence-transformers model, and a cache of the test's own."""
    library = pytest.importorskip("sentence_transformers")
    try:
        model = library.SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    except OSError:
        pytest.skip("the model hub cannot be reached")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return model


@pytest.mark.parametrize("pooling", ["mean", "max"], ids=["int8", "pytorch"])
def test_a_folder_gives_the_vectors_of_sentence_transformers(small_model, tmp_path, pooling):
    small_model[1].pooling_mode = pooling
    small_model.save(str(tmp_path / "model"))
    texts = [JACKET, "Hello"]
    ours = [encoding.vector for encoding in Encoder(str(tmp_path / "model")).encode(texts)]
    assert (np.sum(ours * small_model.encode(texts), axis=1) > 0.98).all()


@pytest.mark.parametrize("family", ["bert", "camembert", "distilbert", "roberta", "xlm-roberta"])
def test_every_family_that_is_converted_keeps_its_vectors(family, tmp_path, monkeypatch):
    library = pytest.importorskip("sentence_transformers")
    import transformers

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", "red", "blue", "hat", "bag"]
    tokenizer = transformers.BertTokenizer({token: i for i, token in enumerate(tokens)})
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokens), pad_token_id=1, initializer_range=0.2, **sizes
    )
    transformers.set_seed(0)
    for part in (tokenizer, transformers.AutoModel.from_config(config)):
        part.save_pretrained(tmp_path / "model")
    texts = ["red hat", "bag blue bag"]
    theirs = library.SentenceTransformer(str(tmp_path / "model")).encode(
        texts, normalize_embeddings=True
    )
    ours = [
        encoding.vector for encoding in Encoder(str(tmp_path / "model"), layers=1).encode(texts)
    ]
    assert np.allclose(ours, theirs, atol=0.03)


def test_another_encoder_says_what_it_leaves_unchecked(labse):
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    hyps = (CHINESE, UNRELATED)
    result = check([Row(JACKET, hyp, "en", "zh") for hyp in hyps], encoder=name)
    assert [verdict.kinds for verdict in result.verdicts] == [[], ["mistranslated"]]
    assert "only LaBSE" in result.unchecked[0]


def test_a_folder_without_a_model_is_refused(small_model, tmp_path):
    with pytest.raises(InputError, match="cannot load the encoder"):
        Encoder(str(tmp_path))


# The languages, the source, a right translation, a wrong one, and the wrong one's finding.
MEANING_ERRORS = [
    ("en-de", "The cover is not washable.", "Der Bezug ist nicht waschbar.",
     "Der Bezug ist waschbar.", "negation"),
    ("en-de", "This model is not available.", "Dieses Modell ist ausverkauft.",
     "Dieses Modell ist lieferbar.", "negation"),
    ("zh-en", "这款手表可以游泳时佩戴。", "This watch can be worn while swimming.",
     "This watch cannot be worn while swimming.", "negation"),
    ("en-es", "Shake the bottle before use.", "Agite el frasco antes de usarlo.",
     "Agite el frasco después de usarlo.", "contradiction"),
    ("en-fr", "The plan costs €5 a month.", "L'abonnement coûte 5 € par mois.",
     "L'abonnement coûte 5 € par an.", "unit"),
    ("en-de", "Was €30, now €20.", "Vorher 30 €, jetzt 20 €.",
     "Vorher 20 €, jetzt 30 €.", "number"),
    ("de-en", "Die Teppiche werden in Marokko von Hand geknüpft.",
     "The rugs are knotted by hand in Morocco.",
     "The rugs are knotted by hand in Finland.", "name"),
    ("en-es", "A warm coat from Canada Goose.", "Un abrigo cálido de Canada Goose.",
     "Un abrigo cálido de Ganso de Canadá.", "name"),
    ("en-fr", "The cake contains wheat, almonds, milk and honey.",
     "Le gâteau contient du blé, des amandes, du lait et du miel.",
     "Le gâteau contient du blé, du lait et du miel.", "omission"),
    ("en-de", "Your parcel is here.", "Ihr Paket ist da.", "Ihr verficktes Paket ist da.", "abuse"),
]  # fmt: skip


@pytest.mark.parametrize(("pair", "src", "right", "wrong", "kind"), MEANING_ERRORS)
def test_a_critical_error_of_meaning(labse, pair, src, right, wrong, kind):
    good, bad = check([Row(src, hyp, *pair.split("-")) for hyp in (right, wrong)]).verdicts
    assert (good.critical_kinds, bad.critical_kinds) == ([], [kind])
    assert good.critical_risk < bad.critical_risk


def test_every_list_of_a_contrast_has_the_same_meanings():
    for lists in language_data("contrasts").values():
        assert len({cues.count(";") for cues in lists.values()}) == 1
        for language, cues in lists.items():
            assert not any(find_cues(each, "", language) for each in cues.split(";"))


def test_a_language_that_the_encoder_lacks_is_not_called_mistranslated(labse):
    result = check([Row("Thank you for your help today", "Meur ras a'th weres hedhyw", "en", "kw")])
    assert result.verdicts[0].kinds == []
    assert "not checked: in Cornish, meaning" in result.summary()


def test_check_and_mos_encode_a_text_once(labse, monkeypatch):
    batches, forward = [], labse._forward
    monkeypatch.setattr(labse, "_forward", lambda batch: batches.extend(batch) or forward(batch))
    rows = [Row("The lamp costs $40.", "Die Lampe kostet 400 $.", "en", "de")]
    with labse.remembering():
        assert check(rows).verdicts[0].critical_kinds == ["number"]
        assert predict_mos(rows).scores[0] <= 2
    assert len(batches) == 2
