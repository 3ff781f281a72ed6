"""Checks with real encoders."""

import numpy as np
import pytest

from yiming.errors import InputError
from yiming.evaluation.encoders.encoder import DEFAULT_ENCODER, Encoder, load_encoder
from yiming.evaluation.hallucination import check
from yiming.evaluation.rows import Row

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
    assert load_encoder() is load_encoder(DEFAULT_ENCODER, layers=None)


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
