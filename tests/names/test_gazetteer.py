import pytest

from yiming.errors import InputError
from yiming.names.datafiles import read_rows
from yiming.names.gazetteer import Gazetteer
from yiming.names.namesakes import AMBIGUOUS, ID_MISMATCH, ID_UNCHECKED, GazetteerHit
from yiming.names.recorded import recorded_forms
from yiming.names.records import Place
from yiming.names.words import name_words


@pytest.fixture(scope="module")
def shipped():
    return Gazetteer.load()


@pytest.fixture
def own(tmp_path):
    def load(text, name="gazetteer.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return Gazetteer.load([tmp_path / name], **options)

    return load


@pytest.mark.parametrize(
    ("name", "category", "country", "expected"),
    [
        ("EDINBURGH", "", "", "爱丁堡"),
        ("San Francisco", "PPLA2", "US", "旧金山"),
        ("San Francisco", "PPL", "MX", None),
        ("Georgia", "state", "", "佐治亚州"),
        ("Georgia", "ADM1", "US", "佐治亚州"),
        ("Georgia", "", "US", "佐治亚州"),
        ("Georgia", "country", "", "格鲁吉亚"),
        ("Washington", "", "", "华盛顿"),
        ("Washington", "ADM2", "US", None),
        ("Reading", "town", "", "雷丁"),
        ("London", "road", "GB", None),
        ("London", "no such category", "", None),
        ("Paris", "city", "", "巴黎"),
        ("Paris", "city", "US", None),
        ("Paris", "city", "Texas", None),
        ("Hino", "locality", "", None),
        ("Hino", "city", "JP", "日野"),
        ("Thames", "stream", "GB", "泰晤士河"),
        ("Mt. Everest", "natural=peak", "NP", "珠穆朗玛峰"),
        ("Mackenzie River", "stream", "NZ", None),
    ],
)
def test_a_name_is_matched_with_its_category_and_country(
    shipped, name, category, country, expected
):
    hit = shipped.lookup(Place(name, category, country))
    assert (hit and hit.name_zh) == expected


def test_a_bare_name_of_two_places_is_flagged(shipped):
    assert shipped.lookup(Place("Georgia")) == GazetteerHit("格鲁吉亚", ("佐治亚州",), (AMBIGUOUS,))


@pytest.mark.parametrize(
    ("word", "country", "expected"),
    [
        ("Jackson", "US", "杰克逊"),
        ("Louise", "", "路易丝"),
        ("Jacksons", "NZ", "杰克逊斯"),
        ("Alberts", "", "艾伯茨"),
        ("Charles", "FR", None),
        ("Oxford", "NZ", "牛津"),
        ("Texas", "", "得克萨斯"),
        ("Jordan", "US", "乔丹"),
        ("Paris", "FR", "巴黎"),
        ("Paris", "US", None),
        ("Turkey", "", None),
        ("Talquin", "US", None),
    ],
)
def test_one_word_of_a_specific(shipped, word, country, expected):
    assert shipped.specific(word, country) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("New York Ave", {"New York": "纽约"}),
        ("San Francisco Bay", {"San Francisco": "旧金山"}),
        ("Winston-Salem Airport", {"Winston - Salem": "温斯顿-塞勒姆"}),
        ("Little Rock Airport", {"Little Rock": "小石城"}),
        ("Little Rock Creek", {}),
        ("Long Beach", {}),
        ("St John's Church", {}),
    ],
)
def test_names_inside_names(shipped, name, expected):
    assert shipped.contained(name_words(name), "US") == expected


def test_without_the_shipped_names_nothing_is_known():
    empty = Gazetteer.load(shipped=False)
    assert not (empty.lookup(Place("London")) or empty.specific("Jackson") or empty.entries())
    assert empty.contained(("New", "York", "Avenue")) == {}


def test_the_users_names_come_first_and_are_tidied(own):
    gazetteer = own(
        "name,name_zh\nVancouver,溫哥華\nKyneton,凯恩顿（维多利亚省）\nSydney,雪梨\nX,\n"
    )
    found = [gazetteer.lookup(Place(name)) for name in ("VANCOUVER", "Kyneton", "Sydney", "X")]
    assert [hit and hit.name_zh for hit in found] == ["温哥华", "凯恩顿", "雪梨", None]
    assert gazetteer.specific("Kyneton", "AU") == "凯恩顿"
    assert gazetteer.entries()[0] == (Place("Kyneton"), "凯恩顿")


def test_an_id_whose_name_disagrees_is_flagged_and_not_used(own):
    gazetteer = own("id,name,name_zh\n7,Denver,丹佛\n8.0,Isle of Ulva,阿尔瓦岛\n")
    assert gazetteer.lookup(Place("Globeville", id="7")) == GazetteerHit("", (), (ID_MISMATCH,))
    assert gazetteer.lookup(Place("Ulva", id="8")) == GazetteerHit("阿尔瓦岛")


def test_namesakes_are_told_apart_or_flagged(own):
    gazetteer = own(
        "id,name,category,country,name_zh\n"
        "1,Snow Hill,town,US,斯诺希尔\n2,Snow Hill,hill,US,斯诺山\n3,Snow Hill,hill,US,雪山\n"
    )
    assert gazetteer.lookup(Place("Snow Hill", "PPL")).name_zh == "斯诺希尔"
    assert gazetteer.lookup(Place("Snow Hill", "hill", id="3")).name_zh == "雪山"
    assert gazetteer.lookup(Place("Snow Hill", "hill")) == GazetteerHit("", (), (AMBIGUOUS,))
    assert gazetteer.lookup(Place("Snow Hill", "town", "GB")) is None


@pytest.mark.parametrize("part_rows", [2, 100])
def test_a_download_of_alternate_names_is_joined_by_id(own, monkeypatch, part_rows):
    monkeypatch.setattr("yiming.formats.reading.PART_ROWS", part_rows)
    rows = [
        (1, "en", "Avery", "", ""),
        (1, "zh-TW", "艾弗瑞", "", ""),
        (1, "zh-CN", "埃弗里", "", ""),
        (1, "zh-CN", "旧名", "", "1"),
        (2, "link", "https://en.wikipedia.org/wiki/Kyneton,_Victoria", "", ""),
        (2, "zh", "凱恩頓 (維多利亞州)", "", ""),
        (2, "zh", "俗名", "1", ""),
        (3, "zh", "无名", "", ""),
        (4, "yue", "車士打", "", ""),
    ]
    lines = (
        f"{number}\t{feature}\t{tag}\t{name}\t\t\t{colloquial}\t{historic}\t\t\n"
        for number, (feature, tag, name, colloquial, historic) in enumerate(rows)
    )
    gazetteer = own("".join(lines), "XX.txt", shipped=False)
    assert gazetteer.lookup(Place("Avery", id="1")) == GazetteerHit("埃弗里", ("艾弗瑞",))
    assert gazetteer.lookup(Place("Kyneton", id="2")) == GazetteerHit("凯恩顿")
    assert gazetteer.lookup(Place("Avery", id="2")).flags == (ID_MISMATCH,)
    assert gazetteer.lookup(Place("Any", id="3")) == GazetteerHit("无名", (), (ID_UNCHECKED,))
    assert gazetteer.lookup(Place("Chester", id="4")) is None
    assert gazetteer.lookup(Place("Avery")) is None


def test_a_real_download(shared_data):
    path = shared_data / "maps" / "geonames-alternate-names-GB.zip"
    gazetteer = Gazetteer.load([path], shipped=False)
    assert gazetteer.lookup(Place("Edinburgh", id="2650225")).name_zh == "爱丁堡"
    assert gazetteer.lookup(Place("Glasgow", id="2650225")) == GazetteerHit("", (), (ID_MISMATCH,))


@pytest.mark.parametrize("text", ["name,height\nDenver,1609\n", "city,name_zh\nDenver,丹佛\n"])
def test_a_file_without_pairs_of_names_is_refused(own, text):
    with pytest.raises(InputError, match=r"no Chinese names.*name and name_zh"):
        own(text)


@pytest.mark.parametrize(
    ("name", "category", "expected"),
    [
        ("McDonalds", "amenity=fast_food", "麦当劳"),
        ("The Home Depot", "building=retail", "家得宝"),
        ("Starbucks", "", "星巴克"),
        ("Chase", "amenity=bank", "大通银行"),
        ("Shell", "gas station", "壳牌加油站"),
        ("Wawa", "shop=convenience", "Wawa便利店"),
        ("Subway", "restaurant", "赛百味"),
        ("Target", "building=retail", "塔吉特"),
        ("Subway", "", None),
        ("Subway", "highway=footway", None),
        ("Chase", "town", None),
        ("Kodak", "place=village", None),
        ("Roger's", "shop=hairdresser", None),
        ("Tesco", "amenity=fuel", None),
    ],
)
def test_a_chain_is_matched_in_its_trade(shipped, name, category, expected):
    hit = shipped.lookup(Place(name, category, "US"))
    assert (hit and hit.name_zh) == expected


@pytest.mark.parametrize(
    ("name", "category", "expected"),
    [
        ("Chase Bank", "", {"Chase": "大通"}),
        ("Hilton Garden Inn Downtown", "tourism=hotel", {"Hilton Garden Inn": "希尔顿花园酒店"}),
        ("Harborside Marriott", "hotel", {"Marriott": "万豪"}),
        ("Tesco", "amenity=fuel", {"Tesco": "乐购"}),
        ("Boots Pharmacy", "amenity=pharmacy", {"Boots": "博姿"}),
        ("Walmart Drive Thru", "building=yes", {"Walmart": "沃尔玛"}),
        ("British Museum Shop", "shop=gift", {"British Museum": "大英博物馆"}),
        ("Marriott Street", "", {}),
        ("Starbucks Lane", "", {}),
        ("Walmart Access", "highway=service", {}),
        ("Marriott Library", "amenity=library", {}),
        ("Hilton Head Inn", "tourism=hotel", {}),
        ("Ford Street Garage", "shop=car_repair", {}),
        ("Harrison Ford Motors", "shop=florist", {}),
        ("Next Door Clothes", "shop=clothes", {}),
        ("Old Temple Church", "", {}),
        ("Cutty Sark Creek", "", {}),
        ("Green Park", "village", {}),
        ("Green Park Road", "road", {"Green Park": "格林公园"}),
    ],
)
def test_chains_and_landmarks_inside_names(shipped, name, category, expected):
    assert shipped.contained(name_words(name), "GB", category) == expected


def test_a_brands_id_settles_a_doubt_but_renames_nothing(shipped):
    subway = "Q244457"
    assert shipped.lookup(Place("Subway", brand=subway)).name_zh == "赛百味"
    assert shipped.contained(("Subway", "Airside"), brand=subway) == {"Subway": "赛百味"}
    assert shipped.lookup(Place("Dorvin Deli", "restaurant", brand=subway)) is None


def test_a_wikidata_id_finds_a_landmark_under_a_shorter_name(shipped):
    cathedral = Place("St Paul's", "building=yes", wikidata="Q173882")
    assert shipped.lookup(cathedral).name_zh == "圣保罗大教堂"
    assert shipped.lookup(cathedral._replace(wikidata="")) is None
    assert shipped.lookup(cathedral._replace(name="St Paul's Crypt")) is None
    assert shipped.lookup(cathedral._replace(category="highway=bus_stop")) is None


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        (Place("The British Museum", "tourism=attraction", "GB"), "大英博物馆"),
        (Place("Temple Church", "amenity=place_of_worship", "US"), None),
        (Place("Nile River", "stream", "NZ"), None),
        (Place("Bank", "railway=station", "GB", city="London"), "银行站"),
        (Place("Bank", "amenity=pub", "GB", city="London"), None),
        (Place("Park Lane", "road", "GB", city="London"), "公园巷"),
        (Place("Park Lane", "road", "GB"), None),
        (Place("Flushing", "town", "US"), "法拉盛"),
        (Place("Flushing", "town", "US", city="elsewhere"), None),
    ],
)
def test_a_landmark_is_kept_from_its_namesakes(shipped, place, expected):
    hit = shipped.lookup(place)
    assert (hit and hit.name_zh) == expected


@pytest.mark.parametrize(
    ("forms", "christchurch", "san_francisco"),
    [
        ("usual", "克赖斯特彻奇", "旧金山"),
        ("standard", "克赖斯特彻奇", "圣弗朗西斯科"),
        ("popular", "基督城", "旧金山"),
    ],
)
def test_standard_and_popular_forms(forms, christchurch, san_francisco):
    gazetteer = Gazetteer.load(forms=forms)
    hit = gazetteer.lookup(Place("Christchurch", "city", "NZ"))
    assert hit.name_zh == gazetteer.specific("Christchurch", "NZ") == christchurch
    assert {hit.name_zh, *hit.alternatives} == {"克赖斯特彻奇", "基督城"}
    assert gazetteer.contained(name_words("San Francisco Zoo")) == {"San Francisco": san_francisco}


def test_each_pair_of_forms_is_of_a_shipped_place():
    standard, popular = Gazetteer.load(forms="standard"), Gazetteer.load(forms="popular")
    for name, *forms in read_rows("popular-forms.tsv"):
        for gazetteer, form in zip((standard, popular), forms, strict=True):
            hits = (gazetteer.lookup(Place(name, "", code)) for code in ("US", "GB", "CA", "NZ"))
            found = [hit.name_zh for hit in hits if hit] + [gazetteer.specific(name) or ""]
            assert any(form in text for text in found), name


def test_the_users_words_and_features_hold_inside_longer_names(own):
    gazetteer = own(
        "name,category,name_zh\nZest,,泽斯特\nDorvin,town,多文\nCommerce,town,科默斯\n"
        "Park,town,帕克\nLake Kelpan,lake,凯潘湖\n",
        shipped=False,
    )
    names = ["Zest Cafe", "Dorvin Park", "Department of Commerce", "Lake Kelpan Road"]
    assert [gazetteer.contained(name_words(name)) for name in names] == [
        {"Zest": "泽斯特"},
        {"Dorvin": "多文"},
        {},
        {"Lake Kelpan": "凯潘湖"},
    ]


@pytest.mark.parametrize(
    ("cell", "english", "expected"),
    [
        ("马林/馬林", "Marlin", ("马林",)),
        ("凯尔潘;凱爾班", "Kelpan", ("凯尔潘", "凯尔班")),
        ("塔文 (柴郡)", "Tarvin", ("塔文",)),
        ("科瓦爾, 俄勒岡州", "Corvale", ("科瓦尔",)),
        ("多尔文 Dorvin", "Dorvin", ("多尔文",)),
        ("Dorvin Park 多尔文公园", "Dorvin Park", ("多尔文公园",)),
        ("凯尔 潘", "Kelpan", ("凯尔潘",)),
        ("約翰 ‧ 繆爾", "John Muir", ("约翰·缪尔",)),
        ("乾多斯", "Chandos", ("乾多斯",)),
        ("Wawa 便利店", "Wawa", ("Wawa 便利店",)),
        ("刚果（金）", "DR Congo", ("刚果（金）",)),
        ("奥拉基/库克山", "Aoraki/Mount Cook", ("奥拉基/库克山",)),
        ("米尔溪（北支）", "Mill Creek (North Fork)", ("米尔溪（北支）",)),
        ("n/a", "Dorvin", ()),
    ],
)
def test_recorded_chinese_is_tidied(cell, english, expected):
    assert recorded_forms(cell, english) == expected


def test_half_of_a_dual_name_and_the_boundary_of_a_quarter(shipped):
    words = name_words("Southern Alps/Kā Tiritiri o te Moana")
    assert shipped.contained(words, "NZ", "Range") == {"Southern Alps": "南阿尔卑斯山脉"}
    assert shipped.contained(words, "NZ", "Stream") == {}
    quarter = Place("Lower East Side", "boundary=administrative", "US")
    assert shipped.lookup(quarter).name_zh == "下东区"
    assert shipped.specific("Queens", "US") == "昆斯"


def test_a_long_list_finds_what_a_short_one_does(monkeypatch):
    monkeypatch.setattr("yiming.names.runs._SEARCHES_WORTH_AN_INDEX", 1)
    gazetteer = Gazetteer.load()
    for _ in range(2):
        assert gazetteer.contained(name_words("New York Ave"), "US") == {"New York": "纽约"}
        assert gazetteer.contained(name_words("Old Häagen-Dazs")) == {"Häagen - Dazs": "哈根达斯"}
