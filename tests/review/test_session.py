import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from yiming.decisions.glossary_files import read_log
from yiming.errors import InputError
from yiming.formats import write_table
from yiming.names.decisions import GlossaryEntry
from yiming.names.tables import with_translations
from yiming.review.session import ConflictError

LAKE, ROAD, SCHOOL = "Lake Talquin", "Lake Talquin Road", "Lake Talquin School"


def rerun(review, translator):
    """What `translate --glossary` makes of the reviewed file."""
    decided = translator.with_glossary(read_log(review.decisions.path))
    return decided.translate_places(review.edition.places, review.edition.positions)


def test_correcting_an_origin_changes_what_the_preview_said_and_spares_approved_names(review):
    review.correct(SCHOOL, "湖畔学校")
    before = review.chinese(ROAD)
    assert review.preview(review.number(LAKE), "陶坤湖") == {review.number(ROAD): "陶坤湖路"}
    assert review.chinese(ROAD) == before

    review.correct(LAKE, "陶坤湖")
    assert review.table().texts("name_zh")[:5] == ["陶坤湖", *["陶坤湖路"] * 3, "湖畔学校"]
    assert not review.named(ROAD).approved


def test_the_preview_of_an_approved_origin_shows_the_new_name(review):
    review.correct(LAKE, "陶坤湖")
    assert review.preview(review.number(LAKE), "桃昆湖")[review.number(ROAD)] == "桃昆湖路"


def test_a_decision_reaches_namesakes_only_when_asked(review):
    draft = review.chinese("Stony Creek", 1)
    review.correct("Stony Creek", "石溪")
    assert review.chinese("Stony Creek", 1) == draft
    review.correct("Stony Creek", "多石溪", everywhere=True)
    assert [review.chinese("Stony Creek", nth) for nth in (0, 1)] == ["多石溪", "多石溪"]


def test_a_rejected_link_frees_the_derived_name_until_it_is_undone(review):
    review.correct(LAKE, "陶坤湖")
    version = review.reject_link(
        review.number(ROAD), review.number(LAKE), seen=review.named(ROAD).version
    )
    assert "陶坤" not in review.chinese(ROAD)
    assert review.chinese(SCHOOL).startswith("陶坤湖")
    review.undo(version)
    assert review.chinese(ROAD) == "陶坤湖路"


def test_an_undo_withdraws_only_its_own_decision(review):
    drafts = list(review.drafts.current)
    first, second = review.correct(LAKE, "陶坤湖"), review.correct(LAKE, "桃昆湖")
    third = review.correct(LAKE, "涛昆湖")
    review.undo(second)
    assert review.chinese(ROAD) == "涛昆湖路"
    review.undo(third)
    assert review.chinese(ROAD) == "陶坤湖路"
    review.undo(first)
    assert review.drafts.current == drafts


def test_an_undone_decision_is_restored_over_what_came_since(review):
    first = review.correct(LAKE, "陶坤湖")
    with pytest.raises(InputError, match="was not undone"):
        review.restore(first)
    review.undo(first)
    review.correct(LAKE, "桃昆湖")
    restored = review.restore(first)
    assert review.chinese(ROAD) == "陶坤湖路"
    review.undo(restored)
    assert review.chinese(ROAD) == "桃昆湖路"


def test_a_derived_name_is_refused_if_its_origin_was_corrected_meanwhile(review_of):
    one, other = review_of(), review_of()
    seen = other.named(ROAD)
    one.correct(LAKE, "陶坤湖")
    with pytest.raises(ConflictError, match="now reads 陶坤湖路"):
        other.decide(seen.number, seen.translation.name_zh + "口", seen=seen.version)


def test_two_editors_cannot_overwrite_each_other(review_of):
    one, other = review_of(), review_of()
    seen = other.named(LAKE).version
    one.correct(LAKE, "陶坤湖")
    with pytest.raises(ConflictError, match="now reads 陶坤湖"):
        other.decide(other.number(LAKE), "桃昆湖", seen=seen)
    assert {item.place.name for item in other.changes(after=0)} == {LAKE, ROAD, SCHOOL}
    assert other.revision == 1


@pytest.mark.parametrize("name_zh", ["", "  ", "湖" * 257, "陶\n坤"])
def test_an_unusable_name_is_not_saved(review, name_zh):
    with pytest.raises(InputError):
        review.correct(LAKE, name_zh)
    assert review.decisions.history() == []


@pytest.mark.parametrize(("old_id", "new_id"), [(1, 1), (1, 500), (None, None), (1, None)])
def test_decisions_outlive_a_new_edition(write_places, review_of, translator, old_id, new_id):
    def edit(features):
        new_way = {"type": "LineString", "coordinates": [[-84.496, 30.451], [-84.49, 30.451]]}
        return [*reversed(features), (ROAD, "road", new_way)]

    old = review_of(write_places("old.geojson", old_id))
    old.correct(ROAD, "环湖路")
    old.correct("Stony Creek", "石溪")
    new = review_of(write_places("new.geojson", new_id, edit))
    assert new.named(ROAD).approved
    assert new.chinese("Stony Creek", 1) == "石溪" != new.chinese("Stony Creek", 0)
    assert [each.name_zh for each in rerun(new, translator)].count("环湖路") == 4


def test_a_translated_file_keeps_another_engines_drafts(review, review_of, tmp_path):
    table = review.table()
    drafts = ["甲湖", *["甲湖环路"] * 3, *table.texts("name_zh")[4:]]
    others = [
        each._replace(name_zh=zh) for each, zh in zip(review.drafts.first, drafts, strict=True)
    ]
    write_table(with_translations(review.edition.table, others), tmp_path / "other.geojson")
    other = review_of(tmp_path / "other.geojson")
    version = other.correct(LAKE, "陶坤湖")
    assert other.chinese(ROAD) == "陶坤湖环路"
    other.undo(version)
    assert other.table().texts("name_zh") == drafts


@pytest.mark.parametrize("entry", [GlossaryEntry(LAKE, "陶坤湖"), GlossaryEntry("Talquin", "陶坤")])
def test_an_undone_decision_leaves_a_file_made_with_it(review, review_of, tmp_path, entry):
    drafts = review.table().texts("name_zh")
    version = review.decisions.decide([entry])
    write_table(review.table(), tmp_path / "reviewed.geojson")
    review.undo(version)
    assert review_of(tmp_path / "reviewed.geojson").table().texts("name_zh") == drafts


def test_a_word_decided_elsewhere_reaches_every_name_with_it(review):
    review.decisions.decide([GlossaryEntry("Talquin", "陶坤")])
    review.catch_up()
    assert (review.chinese(LAKE), review.chinese(ROAD)) == ("陶坤湖", "陶坤湖路")


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from(["甲湖", "乙", "undo", "reject"]))))
def test_the_page_always_agrees_with_a_full_rerun(review, translator, actions):
    for number, action in actions[:6]:
        item, link = review.item(number), review.link(number)
        if action == "reject":
            if link:
                review.reject_link(number, review.feature_of[link.origin], seen=item.version)
        elif action != "undo":
            review.decide(number, action, seen=item.version)
        elif review.records and not review.records[-1].undoes:
            review.undo(review.revision)
    expected = [(each.name_zh, each.source) for each in rerun(review, translator)]
    assert [(each.name_zh, each.source) for each in review.drafts.current] == expected
