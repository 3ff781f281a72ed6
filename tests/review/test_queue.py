"""The order of the queue, and the words that several names share."""

import pytest

from yiming.errors import InputError
from yiming.review.session import ConflictError

HEADER = "name,category,lat,lon,name_zh,zh_source,zh_conf,zh_flags"


@pytest.fixture
def queue_of(review_of, tmp_path):
    """The queue of a translated file whose rows are a name, a category, a confidence and flags."""

    def queue_of(*rows):
        lines = [
            f"{name},{category},{50 + number},0,甲,model,{confidence},{''.join(flags)}"
            for number, (name, category, confidence, *flags) in enumerate(rows)
        ]
        (tmp_path / "drafts.csv").write_text("\n".join([HEADER, *lines]), encoding="utf-8")
        return review_of(tmp_path / "drafts.csv")

    return queue_of


def order(review):
    return [item.place.name for item in review.queue()]


def test_a_town_comes_before_a_more_doubtful_shop_and_an_entrance_comes_last(queue_of):
    review = queue_of(
        ("Zeb", "railway=subway_entrance", 0.01),
        ("Quib", "shop=bakery", 0.05),
        ("Vorm", "place=town", 0.8),
    )
    assert order(review) == ["Vorm", "Quib", "Zeb"]


def test_among_equally_prominent_names_the_doubtful_and_the_flagged_come_first(queue_of):
    review = queue_of(
        ("Zeb", "place=village", 0.8),
        ("Quib", "place=village", 0.9, "contradicts-origin"),
        ("Vorm", "place=village", 0.2),
    )
    assert order(review) == ["Vorm", "Quib", "Zeb"]


def test_pinned_labels_rise_and_hidden_labels_and_approved_names_sink(queue_of):
    review = queue_of(
        ("Zeb", "place=city", 0.5),
        ("Quib", "place=town", 0.5),
        ("Vorm", "place=village", 0.5),
        ("Plim", "shop=bakery", 0.5),
    )
    review.correct("Zeb", "泽布")
    review.set_label(review.number("Quib"), "hidden")
    review.set_label(review.number("Plim"), "pinned")
    assert order(review) == ["Plim", "Vorm", "Quib", "Zeb"]


def test_a_station_is_shown_by_its_own_name_and_not_by_its_entrances(review_of, tmp_path):
    rows = ["subway_entrance,51,0,甲站入口,model,0.1,", "station,51,0.001,甲站,model,0.8,"]
    text = "\n".join([HEADER, *(f"Vorm,railway={row}" for row in rows)])
    (tmp_path / "station.csv").write_text(text, encoding="utf-8")
    review = review_of(tmp_path / "station.csv")
    assert ([item.translation.name_zh for item in review.queue()], review.choices(0)) == (
        ["甲站"],
        ["甲站入口"],
    )


def test_an_origin_counts_for_the_drafts_that_follow_it(review):
    lake, road, school = map(review.number, (f"Lake Talquin{x}" for x in ("", " Road", " School")))
    assert review.followers(lake) == {road, school}
    with_both = review.harm(review.item(lake))
    review.correct("Lake Talquin Road", "环湖路")
    assert review.followers(lake) == {school}
    assert review.harm(review.item(lake)) < with_both
    assert order(review).count("Lake Talquin Road") == 1


@pytest.fixture
def far_apart(review_of, tmp_path):
    """Names that share a word, too far apart for any to be named after another."""
    names = ["Zorbath Creek", "Mount Zorbath", "Zorbath's Bay", "Zorbath Quill Road", "Vorm Creek"]
    lines = [f"{name},{40 + number},0" for number, name in enumerate([*names, "Vorm Creek"])]
    (tmp_path / "far.csv").write_text("\n".join(["name,lat,lon", *lines]))
    return review_of(tmp_path / "far.csv")


def test_only_a_transcribed_word_of_two_different_names_is_shared(far_apart):
    (word,) = far_apart.words
    assert (word.text, word.names, word.approved) == ("Zorbath", [0, 1, 2, 3], False)
    assert far_apart.chinese("Zorbath Creek") == word.name_zh + "溪"
    assert far_apart.words.in_feature(3) == [word]
    with pytest.raises(InputError, match="no two names"):
        far_apart.word("Creek")


def test_one_decision_on_a_word_mends_what_its_preview_said_and_one_undo_takes_it_back(far_apart):
    far_apart.correct("Mount Zorbath", "独山")
    before, word = list(far_apart.drafts.current), far_apart.word("zorbath")
    preview = far_apart.preview_word("Zorbath", "佐巴")
    assert (list(preview), preview[0], far_apart.drafts.current) == ([0, 2, 3], "佐巴溪", before)

    version = far_apart.decide_word("Zorbath", "佐巴", seen=word.version)
    assert {number: far_apart.item(number).translation.name_zh for number in preview} == preview
    assert (far_apart.chinese("Mount Zorbath"), far_apart.word("Zorbath").approved) == (
        "独山",
        True,
    )
    with pytest.raises(ConflictError, match="now reads 佐巴"):
        far_apart.decide_word("Zorbath", "左巴", seen=word.version)
    far_apart.undo(version)
    assert far_apart.drafts.current == before


def test_a_word_is_offered_as_the_editor_wrote_it_in_a_name(far_apart):
    draft = far_apart.word("Zorbath").name_zh
    assert far_apart.words.renderings_in(1, "佐巴山") == {"Zorbath": "佐巴"}
    far_apart.correct("Mount Zorbath", "佐巴山")
    word = far_apart.word("Zorbath")
    assert (word.name_zh, far_apart.words.choices(word)[0]) == ("佐巴", draft)
