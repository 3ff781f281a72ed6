"""Nothing that an editor types or clicks on the review page changes data unless it was meant to."""

import random
import re

import pytest
from fixtures.browsers import in_browsers

from yiming.review.session import Author

LAKE, ROAD, SCHOOL = "Lake Talquin", "Lake Talquin Road", "Lake Talquin School"


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def editor(visit, site):
    return visit(site.url)


@pytest.fixture
def colleague(review_of):
    """Another editor, who works on the same log."""
    return review_of()


def saved(colleague):
    """Each record of the log: a name with its Chinese, or the version that it undoes."""
    return [
        record.undoes or (record.names and record.names[0][:2])
        for record in colleague.decisions.history()
    ]


def test_letters_are_text_and_raw_pinyin_is_questioned(editor, colleague):
    editor.show_pane("filters")
    editor.run("() => document.querySelector('[name=kind]').focus()")
    editor.type("water")
    editor.expect("#count", ["3 names"])
    assert editor.run("() => document.activeElement.name") == "kind"
    editor.press("Enter", "Escape")

    editor.find(LAKE)
    editor.run("() => document.querySelector('#approve').focus()")
    editor.type(" eux1")
    editor.expect("#chinese", ["eux1"])
    editor.press("Escape")
    editor.compose("fulitejie")
    editor.commit("fulitejie", "Enter")
    assert editor.texts("#chinese, dialog") == ["fulitejie"]
    editor.press("Enter")
    editor.expect("#question", "no Chinese characters")
    editor.press("Enter", "Enter")
    editor.until("() => !question.open")

    editor.to_box()
    editor.press("Control+a", *"陶坤hu", "Enter")
    editor.expect("#question", "“hu” is not Chinese")
    assert saved(colleague) == []
    editor.click("#question [value=yes]")
    editor.expect("#toast", "Saved")
    assert saved(colleague) == [(LAKE, "陶坤hu")]


def test_a_slow_server_sends_no_typing_to_another_name(editor, site, colleague):
    editor.find("Stony Creek")
    site.is_held = True
    editor.type("甲溪")
    editor.press("Enter")
    editor.compose("yuxi")
    editor.commit("乙溪")
    editor.press("Enter", "Alt+z")
    assert (editor.texts(".row .zh"), editor.texts("#toast")) == (["甲溪", "乙溪"], [])
    editor.press("Alt+s", *"Bloxham")
    editor.expect("#name", ["Bloxham"])
    editor.click("#chinese")
    editor.press("Control+a")
    editor.compose("bu")
    site.is_held = False
    editor.expect("#toast", "Undone: Stony Creek → 乙溪")
    editor.commit("布")
    assert editor.texts("#name, #chinese") == ["Bloxham", "布"]
    assert saved(colleague) == [("Stony Creek", "甲溪"), ("Stony Creek", "乙溪"), 2]


def test_no_name_is_approved_unseen(editor, colleague):
    first, second, third = editor.texts(".row .english")[:3]
    editor.click("#approve", count=2)
    editor.expect("#toast", f"Saved: {first}")
    editor.look()
    editor.to_box()
    editor.press("Enter", "Enter")
    editor.expect("#notice", "only just appeared")

    editor.look()
    editor.press("Alt+h")
    editor.expect("#history", second)
    editor.look()
    editor.press("Enter", "Enter")
    editor.expect("dialog", [])
    assert editor.texts("#name") == [third]
    assert [name for name, _ in saved(colleague)] == [first, second]


@in_browsers("chromium-desktop", "firefox-phone")
def test_a_second_editor_changes_nothing_under_ones_hands(editor, site, colleague):
    editor.find(ROAD)
    draft = editor.texts("#chinese")[0]
    editor.press("End", "口")
    site.is_held = True
    lake = colleague.named(LAKE)
    colleague.decide(lake.number, "陶坤湖", seen=lake.version, by=Author("Li Na"))
    editor.press("Enter")
    site.is_held = False
    editor.expect("#problems", f"Not saved: {ROAD} → {draft}口")
    editor.expect("#notice", "It now reads 陶坤湖路")
    assert editor.texts("#chinese") == [f"{draft}口"]
    editor.press("Enter")
    editor.expect("#question", "was changed to 陶坤湖路 while you were typing")
    editor.click("#question [value=yes]")
    editor.expect("#problems .problem", [])

    editor.find(SCHOOL)
    colleague.catch_up()
    colleague.correct(SCHOOL, "湖畔学校")
    colleague.undo(colleague.revision)
    colleague.correct(LAKE, "桃昆湖")
    editor.come_back()
    editor.expect("#notice", "It now reads 桃昆湖")
    editor.press("Enter", "Alt+h")
    editor.expect("#history", f"{LAKE} → 陶坤湖Li Na")
    assert saved(colleague)[:2] == [(LAKE, "陶坤湖"), (ROAD, f"{draft}口")]
    assert saved(colleague)[-1] == (LAKE, "桃昆湖")


@pytest.mark.parametrize(
    ("open_tab", "lost"),
    [("chromium-phone", "request"), ("firefox-desktop", "reply")],
    indirect=["open_tab"],
)
def test_undo_means_the_same_decision_after_a_failure_or_a_reload(editor, site, colleague, lost):
    for name, name_zh in [("Bloxham", "甲"), (LAKE, "乙湖")]:
        editor.find(name)
        editor.press(*name_zh, "Enter")
    editor.expect("#toast", "乙湖")
    colleague.catch_up()
    colleague.correct("Stony Creek", "石溪")
    editor.reload()
    site.loses = lost
    editor.click("#undo")
    editor.expect("#problems", f"Not undone: {LAKE} → 乙湖")
    site.loses = ""
    editor.come_back()
    editor.expect("#tally", "2 of 8" if lost == "reply" else "3 of 8")
    editor.press("Alt+z")
    editor.expect("#toast", f"Undone: {LAKE} → 乙湖")
    assert saved(colleague)[3:] == [2]

    editor.press("Alt+h")
    editor.click("#history .decides", "Restore", count=2)
    editor.expect("#tally", "3 of 8")
    assert saved(colleague)[3:] == [2, (LAKE, "乙湖")]


@in_browsers("chromium-desktop")
def test_a_page_catches_up_with_a_server_that_has_other_drafts(editor, site, colleague):
    editor.find("Bloxham")
    editor.expect("#kind", "8")
    drafts, row = site.review.drafts.current, site.review.named("Bloxham").row
    drafts[row] = drafts[row]._replace(name_zh="布镇")
    editor.press("Enter")
    editor.expect("#problems", "changed elsewhere")
    editor.expect("#chinese", ["布镇"])
    assert saved(colleague) == []


@in_browsers("chromium-phone", "firefox-desktop")
def test_a_typed_correction_outlives_a_visit_a_reload_and_a_failure(editor, site, colleague):
    editor.find(LAKE)
    editor.type("陶坤湖")
    editor.expect("#related ins", "陶坤湖路")
    editor.click("#related .line", ROAD)
    editor.expect("#name", [ROAD])
    editor.click("#origin .line")
    editor.expect("#chinese", ["陶坤湖"])

    editor.reload()
    editor.find(LAKE)
    site.loses = "request"
    editor.press("Enter")
    editor.click("#problems button", "Go to it")
    assert (editor.texts("#name, #chinese"), saved(colleague)) == ([LAKE, "陶坤湖"], [])
    site.loses = ""
    editor.look()
    editor.click("#approve")
    editor.expect("#toast", [f"Saved: {LAKE} → 陶坤湖; 2 other names followed"])
    editor.expect(".row .zh", "陶坤湖路")


STRAY_KEYS = [
    *"eeuuaxxojkhy1239/?.  陶湖", "Backspace", "Delete", "Escape", "Tab", "Shift+Tab", "ArrowDown",
    "ArrowUp", "ArrowLeft", "PageDown", "Home", "Control+z", "Control+a",
]  # fmt: skip
CONTROLS = "button, input, select, textarea, a, #queue, #map"
FOCUS_A_CONTROL = """(selector, dialog, number) => {
  for (const open of document.querySelectorAll("dialog[open]")) open.close();
  if (dialog) document.querySelector(`[data-opens=${dialog}]`).click();
  const within = dialog ? document.getElementById(dialog) : document;
  const controls = [...within.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  clock += 1000;
  // A dialog that closes gives the focus back a moment later.
  return new Promise((done) => setTimeout(() => {
    controls[number]?.focus();
    done(controls.length);
  }));
}"""
WATCH_ENTER = """() => {
  window.confirmations = [];
  const [name, box] = ["name", "chinese"].map((id) => document.getElementById(id));
  // A listener would run after the page's own, so this hooks the page's first look at a key.
  const keyOf = Object.getOwnPropertyDescriptor(KeyboardEvent.prototype, "key").get;
  const noted = new WeakSet();
  Object.defineProperty(KeyboardEvent.prototype, "key", { get() {
    const isEnter = this.type === "keydown" && keyOf.call(this) === "Enter" && this.keyCode !== 229;
    if (isEnter && !noted.has(this) && this.target.matches("#chinese, #everywhere, .decides")) {
      confirmations.push([name.textContent, box.value, this.target.value]);
    }
    noted.add(this);
    return keyOf.call(this);
  } });
  addEventListener("click", (event) => {
    if (!event.target.closest("a, #language")) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
}"""
CLEAR_FILTERS = """() => {
  filters.reset();
  filters.dispatchEvent(new Event("input"));
}"""


@in_browsers("chromium-desktop", "firefox-phone")
def test_random_keys_in_every_control_decide_nothing_unconfirmed(editor, site, colleague):
    rng = random.Random(16)

    def type_into(stops, keys):
        for stop in stops:
            site.is_held = not stop[1] and rng.random() < 0.3
            editor.run(FOCUS_A_CONTROL, *stop)
            editor.press(*rng.choices(keys, k=rng.randint(2, 6)))
            if rng.random() < 0.2:
                editor.compose("u")
                editor.commit(*rng.choice([("乌", " "), ("u", "Enter")]))
        site.is_held = False
        editor.until("() => dispatchEvent(new Event('beforeunload', { cancelable: true }))")
        editor.run(CLEAR_FILTERS)
        editor.until("() => document.querySelectorAll('.row').length > 3")

    editor.find(ROAD)
    editor.press("Enter")
    editor.expect("#past", ROAD)
    editor.run(WATCH_ENTER)
    controls = [
        (CONTROLS, dialog, number)
        for dialog in ("", "history", "naming")
        for number in range(editor.run(FOCUS_A_CONTROL, CONTROLS, dialog, 0))
    ]
    type_into(controls, STRAY_KEYS)
    assert len(saved(colleague)) == 1

    type_into(rng.sample(controls, 15), [*STRAY_KEYS, *["Enter"] * 8])
    # Whether an Enter confirms depends on timing, so a round may decide nothing and prove nothing.
    for _ in range(8):
        type_into([("#chinese", "", 0)] * 15, [*STRAY_KEYS, *["Enter", "Enter", "Escape"] * 12])
        if len(colleague.decisions.history()) > 1:
            break
    confirmations, records = editor.run("() => confirmations"), colleague.decisions.history()[1:]
    assert 0 < len(records) <= len(confirmations)
    shown = {(name, " ".join(text.split())) for name, text, _ in confirmations}
    insisted = {" ".join(text.split()) for _, text, button in confirmations if button == "yes"}
    for name, name_zh in (record.names[0][:2] for record in records if record.names):
        assert (name, name_zh) in shown or (name, name_zh) == saved(colleague)[0]
        assert name_zh in insisted or not re.search("[a-z?]", name_zh)
