"""Traits of words from a pretrained encoder's vocabulary, for words that no labelled name has."""

import math
from collections import defaultdict

import numpy as np

ENCODER = "FacebookAI/roberta-base"
_WORD_START = "Ġ"
_CLUSTERS = (40, 320)
_DIMENSIONS = 96


def encoder_traits() -> dict[str, list[str]]:
    """Each word's clusters of like words, and how much commoner it is with a capital.

    The vocabulary is in order of frequency, so Canton before canton shows a name.
    """
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from tokenizers import Tokenizer

    vocabulary = Tokenizer.from_pretrained(ENCODER).get_vocab()
    with safe_open(hf_hub_download(ENCODER, "model.safetensors"), "np") as file:  # type: ignore[no-untyped-call,unused-ignore]
        embeddings = file.get_tensor("roberta.embeddings.word_embeddings.weight")
    ranks = {token[1:]: rank for token, rank in vocabulary.items() if token[0] == _WORD_START}
    words = sorted({w.lower() for w in ranks if len(w) > 2 and w.isascii() and w.isalpha()})
    traits: dict[str, list[str]] = defaultdict(list)
    rows = []
    for word in words:
        capital, lower = ranks.get(word.capitalize()), ranks.get(word)
        lead = round(math.log2(lower / capital)) if capital and lower else 9 if capital else -9
        traits[word].append(f"capital{lead}")
        rows.append(capital or lower or ranks.get(word.upper(), 0))
    vectors = PCA(_DIMENSIONS, random_state=0).fit_transform(embeddings[rows])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for count in _CLUSTERS:
        clusters = KMeans(count, n_init=1, max_iter=30, random_state=0).fit_predict(vectors)
        for word, cluster in zip(words, clusters, strict=True):
            traits[word].append(f"k{count}:{cluster}")
    return traits
