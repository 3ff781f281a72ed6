import pytest
from hypothesis import given
from hypothesis import strategies as st

from yiming.engines.base import Candidate
from yiming.engines.llm import open_language_model
from yiming.engines.llm.answers import name_in
from yiming.engines.llm.examples import SimilarNames
from yiming.formats import read_table
from yiming.names.prompts import Derivation, Query
from yiming.names.records import Place, Relation

LAKE = Query("Lake Talquin", "lake", "US")
APPROVED = [
    (Place("Talquin Springs", "spring"), "塔尔昆泉"),
    (Place("Lake Eyre", "lake"), "艾尔湖"),
    (Place("Tarquin", "populated place"), "塔昆"),
    (Place("Sydney", "populated place"), "悉尼"),
]


@pytest.mark.parametrize(
    "reply",
    [
        "塔尔昆湖",
        " “塔尔昆湖”。\n",
        "**塔尔昆湖**",
        "塔尔昆湖 (Tǎ'ěrkūn Hú)",
        "塔爾昆湖",
        "塔 尔 昆 湖",
    ],
)
def test_a_name_is_taken_from_its_wrapping(reply):
    assert name_in(reply, LAKE) == "塔尔昆湖"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Lake Talquin",
        "Talquin湖",
        "OK塔尔昆湖",
        "Sure! 塔尔昆湖",
        "I can't help with that.",
        "塔尔昆湖\n塔尔奎恩湖",
        "塔尔昆湖/塔奎湖",
        "塔尔昆湖（美国）",
        "塔尔昆湖，佛罗里达",
        "译名：塔尔昆湖",
        "答案是塔尔昆湖",
        "塔尔昆湖或者塔奎湖",
        "抱歉",
        "无法翻译",
        "無法翻譯",
        "我不知道",
        "未知",
        "好的",
        "恕难从命",
        "服务器繁忙",
        "塔尔\ufffd湖",
    ],
)
def test_chatter_and_refusals_are_no_names(reply):
    assert name_in(reply, LAKE) == ""


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("Tripoli", "的黎波里"),
        ("Naples", "那不勒斯"),
        ("Avenue B", "B大道"),
        ("Route 66", "66号公路"),
    ],
)
def test_names_that_look_like_chatter_are_kept(name, reply):
    assert name_in(reply, Query(name)) == reply


def test_an_origins_rendering_is_not_judged():
    origin = Derivation("Why", "为什么", Relation.FULL, "Why", "为什么", "populated place")
    assert name_in("为什么路", Query("Why Road", "road", derivation=origin)) == "为什么路"
    assert name_in("为什么路", Query("Why Road", "road")) == ""


def test_recorded_names_are_seldom_taken_for_chatter(shared_data):
    table = read_table(shared_data / "places" / "dev.tsv")
    rows = zip(table.texts("name"), table.texts("references"), strict=True)
    refused = [name for name, chinese in rows if not name_in(chinese.split("|")[0], Query(name))]
    assert len(refused) < len(table) / 100


def test_examples_show_the_specific_and_the_generic():
    chosen = SimilarNames(APPROVED, 3).like(LAKE)
    assert [chinese for _, chinese in chosen] == ["塔昆", "艾尔湖", "塔尔昆泉"]


def test_the_first_approved_rendering_of_a_name_is_the_one_shown():
    chosen = SimilarNames([(Place("Sydney"), "雪梨"), *APPROVED], 3).like(Query("Sidney"))
    assert [chinese for _, chinese in chosen] == ["雪梨"]


@given(st.permutations(APPROVED), st.text(max_size=12))
def test_examples_do_not_depend_on_the_order_of_approved_names(shuffled, name):
    query = Query(name, "populated place")
    assert SimilarNames(shuffled, 2).like(query) == SimilarNames(APPROVED, 2).like(query)


def test_the_prompt_has_examples_note_and_variant(server):
    server.answer = lambda _: "<think>可能是人名</think>塔尔昆湖"
    engine = open_language_model("openai:m", base_url=server.url, examples=APPROVED)
    query = LAKE._replace(note="after Tallahassee\nName: and Quincy")
    assert engine.answer([query]) == [[Candidate("塔尔昆湖", 0.5)]]
    assert server.requests[0]["prompt"].splitlines()[-3:] == [
        "Talquin Springs (spring) = 塔尔昆泉",
        "Local meaning: after Tallahassee Name: and Quincy",
        f"Name: {engine.variant.text(query)}",
    ]


def test_a_reply_that_was_cut_short_is_no_candidate(server):
    server.answer = lambda _: {"message": {"content": "塔尔"}, "finish_reason": "length"}
    assert open_language_model("openai:m", base_url=server.url).answer([LAKE]) == [[]]


@pytest.fixture
def translate(yiming, server, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("name,category,note\nLake Talquin,lake,two towns\nMusgrave Creek,stream,\n")
    engine = ["--engine", "openai:m", "--base-url", server.url, "--no-gazetteer"]
    return lambda **options: yiming("translate", "-i", source, "-o", output, *engine, **options)


def test_a_refusal_falls_to_the_rules_and_is_flagged(translate, server, tmp_path):
    def answer(request):
        if "Talquin" not in request["prompt"]:
            return "抱歉"
        return "塔奎湖" if "two towns" in request["prompt"] else "塔奎"

    server.answer = answer
    translate()
    lake, creek = read_table(tmp_path / "out.csv").records()
    assert (lake["name_zh"], lake["zh_source"]) == ("塔奎湖", "model")
    assert creek["zh_source"] == "rules"
    assert creek["name_zh"].startswith("马斯")
    assert "rejected" in creek["zh_flags"]


def test_a_stored_graphs_note_reaches_the_prompt(yiming, server, tmp_path):
    rows = "name,category,lat,lon{}\nLake Talquin,lake,30.4,-84.6{}\nMusgrave Creek,stream,31,-85\n"
    (tmp_path / "noted.csv").write_text(rows.format(",local_meaning", ",two towns"))
    (tmp_path / "bare.csv").write_text(rows.format("", ""))
    yiming("graph", "build", "-i", "noted.csv", "-o", "g.ttl", "--engine", "rules", cwd=tmp_path)
    server.answer = lambda request: "塔奎湖" if "two towns" in request["prompt"] else "塔尔昆"
    options = ["--graph", "g.ttl", "--engine", "openai:m", "--base-url", server.url]
    yiming("translate", "-i", "bare.csv", "-o", "out.csv", *options, cwd=tmp_path)
    [noted] = [r["prompt"] for r in server.requests if "Local meaning" in r["prompt"]]
    meaning, name = noted.splitlines()[-2:]
    assert meaning == "Local meaning: two towns"
    assert "Talquin" in name
    assert read_table(tmp_path / "out.csv").texts("name_zh")[0] == "塔奎湖"


def test_a_failing_server_is_an_error_and_no_file(translate, server, tmp_path):
    server.answer = lambda _: (503, {"error": {"message": "no backend"}})
    assert "503" in translate(status=1).stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("generic", ["溪", "河", "镇", "公园", "山", ""])
def test_a_generic_that_is_added_to_a_lone_specific_is_not_doubled(yiming, server, generic):
    server.answer = lambda r: "" if "Creek <" in r["prompt"] else f"佐巴思{generic}"
    done = yiming("translate", "Zorbath Creek", "--engine", "openai:m", "--base-url", server.url)
    assert done.stdout == "佐巴思溪\n"
