import csv

import pytest

from yiming.names.parsing import Role, parse_name
from yiming.names.renderings import specifics_in


def shown(*arguments, **options):
    """The first renderings joined, with each word that an engine transcribes in angle brackets."""
    parts = parse_name(*arguments, **options).parts
    return "".join(f"<{p.text}>" if p.role is Role.SPECIFIC else p.renderings[0] for p in parts)


@pytest.mark.parametrize(
    ("name", "category", "expected"),
    [
        # The generic goes last.
        ("Lake Talquin", "lake", "<Talquin>湖"),
        ("River Wye", "", "<Wye>河"),
        ("Isle of Dogs", "island", "<Dogs>岛"),
        ("Lake of the Clouds", "", "<Clouds>湖"),
        ("Tabor, Mount", "", "<Tabor>山"),
        ("The Dalles", "city", "<Dalles>"),
        # The category decides whether a generic is one, and what it means.
        ("Chapel Hill", "city", "<Chapel><Hill>"),
        ("Chapel Hill", "hill", "<Chapel>山"),
        ("Mount Airy", "PPL", "<Mount><Airy>"),
        ("Mount Brook", "mountain", "<Brook>山"),
        ("Fort Dodge", "city", "<Dodge>堡"),
        ("North Fort Myers", "city", "北<Myers>堡"),
        ("Dodge City", "city", "<Dodge>城"),
        ("Avery Bank", "shoal", "<Avery>浅滩"),
        ("Avery Bank", "amenity=bank", "<Avery>银行"),
        ("Avery Sound", "strait", "<Avery>海峡"),
        ("Avery Pass", "channel", "<Avery>水道"),
        ("Avery Range", "shooting range", "<Avery>靶场"),
        ("Avery Court", "courthouse", "<Avery>法院"),
        ("Avery Park", "stadium", "<Avery>球场"),
        ("Avery Station", "ranch", "<Avery>牧场"),
        ("Avery Tank", "Reservoir", "<Avery>蓄水池"),
        ("Avery Census Designated Place", "Census", "<Avery>人口普查指定区"),
        ("Avery Ridge", "undersea feature", "<Avery>海岭"),
        # Names inside names.
        ("Lake Talquin State Park Road", "road", "<Talquin>湖州立公园路"),
        ("Henry Ford Road", "road", "<Henry>·<Ford>路"),
        ("Park Road", "road", "<Park>路"),
        ("Charters Towers Airport", "airport", "<Charters><Towers>机场"),
        ("New Castle County", "county", "<New><Castle>县"),
        ("N Park Rd", "road", "北<Park>路"),
        ("Lake Shore Drive", "road", "<Lake><Shore>路"),
        ("Mount Tabor Range", "mountains", "<Tabor>山脉"),
        # A feature without a generic gains one; a settlement does not.
        ("Molokai", "island", "<Molokai>岛"),
        ("Molokai", "village", "<Molokai>"),
        ("The Narrows", "strait", "<Narrows>海峡"),
        ("Putney Bridge", "railway=station", "<Putney>桥站"),
        ("Avery Creek", "valley", "<Avery>溪谷"),
        ("Post Office", "post office", "邮局"),
        # Modifiers.
        ("West Linn", "city", "西<Linn>"),
        ("Havelock North", "town", "北<Havelock>"),
        ("Key West", "city", "<Key><West>"),
        ("Little Rock", "city", "<Little><Rock>"),
        ("Big Creek", "stream", "<Big>溪"),
        ("Little Rock Creek", "stream", "小<Rock>溪"),
        ("Northwest Harbor", "harbour", "西北港"),
        ("North West Bay", "bay", "西北湾"),
        ("South East Avenue", "road", "南<East>大道"),
        ("N Broadway", "road", "北<Broadway>路"),
        ("McDonald's Creek", "stream", "<McDonald>溪"),
        ("North Central Avenue", "road", "北中央大道"),
        ("East Fork of the Avery River", "stream", "<Avery>河东支流"),
        ("Avery River Left Branch", "stream", "<Avery>河左支流"),
        ("Avery Burn Left Branch", "stream", "<Avery>溪左支流"),
        ("Avery Scenic and Historic Reserve", "scenic reserve", "<Avery>风景与历史保护区"),
        ("CT 81", "road", "CT81号公路"),
        ("First Presbyterian Church", "church", "第一长老会教堂"),
        ("Christian Creek", "stream", "<Christian>溪"),
        # People.
        ("Sir Francis Drake Blvd", "road", "<Francis>·<Drake>爵士大道"),
        ("Dr Martin Luther King, Jr. Dr", "road", "<Martin>·<Luther>·<King>博士路"),
        ("John F. Kennedy Intl Airport", "", "<John>·<Kennedy>国际机场"),
        ("King George V Road", "road", "<George>五世国王路"),
        ("Nelson Mandela Drive", "road", "<Nelson>·<Mandela>路"),
        ("King Salmon", "village", "<King><Salmon>"),
        ("Prince of Wales Island", "island", "<Wales>王子岛"),
        ("St. Peter's", "town", "圣<Peter>斯"),
        # Numbers, dates and labels.
        ("Twenty-First Street", "road", "第二十一街"),
        ("W 125th St", "road", "西第125街"),
        ("Ninety Mile Beach", "beach", "九十英里海滩"),
        ("Half Mile Creek", "stream", "半英里溪"),
        ("Three Rivers", "town", "三河"),
        ("Te One", "locality", "<Te><One>"),
        ("Fourth of July Creek", "stream", "七月四日溪"),
        ("Route 66", "", "66号公路"),
        ("I-95", "road", "95号州际公路"),
        ("A40", "road", "A40路"),
        ("Avenue B", "road", "B大道"),
        ("E Street", "road", "E街"),
        ("Avery Pond #2", "pond", "<Avery>2号池"),
        ("221 Baker Street", "building", "<Baker>街221号"),
        ("12-14 Baker Street", "building", "<Baker>街12-14号"),
        ("600 N Adams St", "building", "北<Adams>街600号"),
        # Locating phrases, joints, brackets and dual names.
        ("Clacton-on-Sea", "town", "滨海<Clacton>"),
        ("Ross-on-Wye", "town", "<Wye>河畔<Ross>"),
        ("Wilkes-Barre", "city", "<Wilkes>-<Barre>"),
        ("Dumfries & Galloway", "administrative division", "<Dumfries>-<Galloway>"),
        ("Te Ika-a-Māui", "island", "<Te><Ika><A><Maui>岛"),
        ("Avery School (historical)", "School", "<Avery>学校（旧址）"),
        ("Aoraki / Mount Cook", "hill", "<Aoraki>山/<Cook>山"),
        ("Four Mile or Tiropahi River", "stream", "四英里溪/<Tiropahi>河"),
        ("Dallas/Fort Worth Airport", "airport", "<Dallas>-<Worth>堡机场"),
        ("Paris, Texas", "city", "<Paris>（<Texas>）"),
        ("", "lake", ""),
    ],
)
def test_rules(name, category, expected):
    assert shown(name, category) == expected


@pytest.mark.parametrize(
    ("name", "country", "expected"),
    [
        ("Avery County", "US", "<Avery>县"),
        ("Avery County", "United Kingdom", "<Avery>郡"),
        ("County Avery", "", "<Avery>郡"),
        ("State Highway 6", "NZ", "6号国道"),
        ("State Highway 6", "US", "6号州道"),
    ],
)
def test_a_generic_follows_the_country(name, country, expected):
    assert shown(name, "", country) == expected


@pytest.mark.parametrize(
    ("name", "category", "fixed", "expected"),
    [
        ("Snow Hill Road", "road", {"Snow Hill": "斯诺希尔"}, "斯诺希尔路"),
        ("717 Avery Road", "building", {"Avery Road": "埃弗里路"}, "埃弗里路717号"),
        ("Park Road", "road", {"Park": "公园"}, "公园路"),
        ("East Talquin Road", "road", {"Talquin": "塔尔昆"}, "东塔尔昆路"),
        ("Talquin's Landing", "pier", {"Talquin": "塔尔昆"}, "塔尔昆码头"),
        ("John Muir Trail", "trail", {"Muir": "缪尔"}, "<John>·缪尔步道"),
        ("Lake Talquin Road", "road", {"Lake": "湖"}, "<Talquin>湖路"),
        ("Avery Creek", "stream", {"Creek": "涧"}, "<Avery>涧"),
        ("Lake Talquin", "lake", {"Lake Talquin": "塔尔昆湖"}, "塔尔昆湖"),
        ("Lake Talquin", "lake", {"Talquin": "塔尔昆湖"}, "塔尔昆湖"),
        ("Talquin", "lake", {"Talquin": "塔尔昆"}, "塔尔昆湖"),
        ("Avery River South Branch", "stream", {"Avery River": "埃弗里河"}, "埃弗里河南支流"),
        ("Avery's Road", "road", {"Avery's": "埃弗里斯"}, "埃弗里斯路"),
        ("Avery Eye Hospital", "hospital", {"Hospital": "医馆"}, "<Avery>眼科医馆"),
        ("Red Lion Street Library", "library", {"Red Lion Street": "某街"}, "某街图书馆"),
        ("Snow Hill Road", "road", {"Snow": "雪", "Snow Hill": "斯诺山"}, "斯诺山路"),
    ],
)
def test_fixed_runs(name, category, fixed, expected):
    assert shown(name, category, fixed=fixed) == expected


@pytest.mark.parametrize(
    ("name", "category", "specific", "generic"),
    [
        ("LAKE TALQUIN", "lake", "Talquin", "Lake"),
        ("Avery Park Rd", "road", "Avery Park", "Road"),
        ("Bay of the Fires", "bay", "Fires", "Bay"),
        ("The Oaks", "populated place", "Oaks", ""),
        ("Gerald Ford", "populated place", "Gerald Ford", ""),
    ],
)
def test_category_specific_and_generic_when_no_category_is_given(name, category, specific, generic):
    parsed = parse_name(name)
    assert (parsed.category, parsed.specific, parsed.generic) == (category, specific, generic)


def test_a_possessive_offers_its_other_form():
    assert parse_name("Avery's Creek").parts[1].renderings == ("", "斯")
    assert parse_name("Avery's", "town").parts[1].renderings == ("斯", "")


def test_the_standard_cases_have_the_parts_of_their_references(shared_data):
    with (shared_data / "places" / "standard-cases.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert cases
    for case in (case for case in cases if not parse_name(case["name"], case["category"]).tagged):
        parts = parse_name(case["name"], case["category"]).parts
        first = [part._replace(renderings=part.renderings[:1]) for part in parts]
        assert any(specifics_in(zh, first) is not None for zh in case["references"].split("|")), (
            case
        )
