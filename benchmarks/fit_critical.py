"""Fit the weights and limits of the checks for negation, names and dropped words.

They go into data/calibration.toml. Only the half of NTREX's and WMT22's documents that
`benchmarks/critical_errors.py` leaves alone is read; DEMETR and the shop sentences never are.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from fit_checks import logistic, save_calibration
from planted_errors import names_by_type, plant
from planted_faults import ntrex, shop_rows

from yiming.evaluation.critical.meaning import suspects_of
from yiming.evaluation.encoders.alignment import align
from yiming.evaluation.encoders.encoder import load_encoder
from yiming.evaluation.hallucination.length import length_deviation
from yiming.evaluation.rows import Row
from yiming.evaluation.text.words import language_data

PLANTED = ("negation lost", "negation gained", "name", "omission")
ALARMS = {"negation": 0.008, "name": 0.008, "omission": 0.002}
"""The share of human translations that each check may flag."""


def turned(row):
    return Row(row.hyp, row.src, row.tgt_lang, row.src_lang).cleaned()


def human_rows(data):
    """Rows into English. A second NTREX translation of a sentence costs one more encoding."""
    rows = [
        Row(text, segment["en"], code, "en").cleaned()
        for segment in ntrex(data, fitting=True)[::2]
        for code, text in segment.items()
        if code != "en"
    ]
    shop = [row for row in shop_rows(data, fitting=True) if "en" in (row.src_lang, row.tgt_lang)]
    return rows + [row if row.tgt_lang == "en" else turned(row) for row in shop]


def planted_rows(rows, kinds=PLANTED):
    """Errors in each row's English side: the kind, the row, the changed row and the edit's span."""
    texts = {row.hyp for row in rows}
    names = names_by_type(texts)
    edits = {text: {kind: plant(kind, text, names) for kind in kinds} for text in texts}
    return [
        (kind, row, Row(row.src, edit[0], row.src_lang, "en").cleaned(), edit[1])
        for row in rows
        for kind, edit in edits[row.hyp].items()
        if edit
    ]


def find_suspects(rows):
    """The suspects of each row that has words on both sides."""

    def read(index, encodings):
        row = rows[index]
        alignment = align(row.src, row.hyp, *encodings)
        return alignment and suspects_of(row, alignment, length_deviation(row))

    found = load_encoder().map(read, [(row.src, row.hyp) for row in rows])
    return {row: suspects for row, suspects in zip(rows, found, strict=True) if suspects}


def planted_suspect(kind, before, after, span):
    """The suspect that an edit of the translation gave rise to, if there is one."""
    name = kind.split()[0]
    if kind in ("name", "negation gained"):
        own = [s for s in after.in_translation if s.kind == name]
        return next((s for s in own if s.span[0] < span[1] and span[0] < s.span[1]), None)
    earlier = {s.span: s.features["shortfall"] for s in before.in_source if s.kind == name}
    own = [s for s in after.in_source if s.kind == name]
    if kind == "negation lost":
        return next((s for s in own if s.span not in earlier), None)
    fresh = [s for s in own if s.features["shortfall"] < earlier.get(s.span, 0) - 0.1]
    return min(fresh, key=lambda s: s.features["shortfall"], default=None)


def examples(data):
    """By kind: the suspects of each human translation, and the suspect of each planted error."""
    rows = human_rows(data)
    planted = planted_rows(rows, ["negation lost"])[::2] + planted_rows(rows, ["name"])[::2]
    planted += planted_rows(rows, ["negation gained"])[::5]
    planted += planted_rows([row for row in rows if len(row.hyp) < 80], ["omission"])
    # Names and negations are compared in both directions at once, but dropped words in only one.
    short = [turned(row) for row in rows if len(row.hyp) < 80]
    found = find_suspects(list(dict.fromkeys(rows + short + [row for _, _, row, _ in planted])))
    clean, faulty = defaultdict(list), defaultdict(list)
    for name in ALARMS:
        for row in filter(found.__contains__, rows + short * (name == "omission")):
            clean[name].append((row, [s for side in found[row] for s in side if s.kind == name]))
    for kind, row, changed, span in planted:
        if row in found and changed in found:
            suspect = planted_suspect(kind, found[row], found[changed], span)
            faulty[kind.split()[0]].append((changed, suspect))
    return clean, faulty


def fit(clean, faulty):
    models, limits = {}, {}
    for name, share in ALARMS.items():
        negatives = [s.features for _, suspects in clean[name] for s in suspects]
        positives = [s.features for _, s in faulty[name] if s]
        labels = [0] * len(negatives) + [1] * len(positives)
        models[name] = weights = logistic(negatives + positives, labels, list(positives[0]))["1"]

        def odds(suspects, weights=weights):
            sums = (sum(w * s.features.get(key, 1) for key, w in weights.items()) for s in suspects)
            return max(sums, default=-99.0)

        worst = [odds(suspects) for _, suspects in clean[name]]
        limits[name] = round(float(np.quantile(worst, 1 - share)), 3)
        found = np.mean([odds([s] if s else []) > limits[name] for _, s in faulty[name]])
        print(f"{name}: {found:.1%} of {len(faulty[name]):,} planted errors are found")
    return models, limits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    calibration = language_data("calibration")
    calibration["suspects"], calibration["suspect_limits"] = fit(
        *examples(parser.parse_args().data)
    )
    save_calibration(calibration)


if __name__ == "__main__":
    main()
