import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from recommender.text.spelling import sentences_of
from recommender.text.tokens import BATCH_TEXTS, in_batches, tokenise
from recommender.text.wordlists import LISTS, read_lists, spelled_out
from recommender.text.words import Role


def stems(text):
    tokens = tokenise([text])
    return [tokens.words[number].stem for number in tokens.word[:-1]]


def test_languages_are_told_apart_in_one_batch():
    samples = {
        "The soup was cold and the waiter did not care": "en",
        "I highly recommend her!": "en",
        "Try the huevos a la mexicana con queso": "en",
        "La comida es muy buena pero el servicio es lento": "es",
        "C'est très bon et pas cher": "fr",
        "Das Essen war sehr lecker": "de",
        "Очень вкусно и недорого": "ru",
        "الأكل لذيذ والخدمة ممتازة pizza": "ar",
        "غذا خیلی خوب بود": "fa",
        "这家的pizza很好吃": "zh",
        "このラーメンはとてもおいしいです": "ja",
        "👍 10/10": "",
        "": "",
    }
    assert dict(zip(samples, tokenise(samples).languages, strict=True)) == samples


def test_a_text_too_short_to_tell_takes_the_usual_language_of_its_script():
    assert tokenise(["Fantástico", "The food is good", "好吃"], usual="es").languages == ["es", "en", "zh"]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("SOOOO goooood", "so good"),
        ("yuuuum", "yum"),
        ("Tacos &amp; décor", "taco & decor"),
        ("didn’t", "not"),
        ("dont", "not"),
        ("see https://example.com/best", "see"),
        ("لَذِيـــذَة", "لذيذ"),
        ("والأسعار", "اسعار"),
        ("راااائع", "رائع"),
        ("ＯＫ", "ok"),
    ],
)
def test_spellings_of_a_word_share_a_stem(written, plain):
    assert stems(written) == stems(plain)


def test_other_languages_have_their_own_snowball_stems():
    assert stems("Les plats sont très copieux")[1] == stems("Le plat est très copieux")[1] == "plat"
    assert stems("Очень вкусные блюда")[1:] == stems("Очень вкусное блюдо")[1:]


def test_chinese_is_segmented_with_negators_set_free():
    assert stems("服务员不太热情，味道不错") == ["服务员", "不", "太", "热情", ",", "味道", "不错"]


def test_negation_contrast_degree_and_emoji_survive():
    tokens = tokenise(["not very good but 😍"])
    assert list(tokens.role[:4]) == [Role.NEGATOR, Role.BOOSTER, Role.CONTENT, Role.CONTRAST]
    assert tokens.spelled(4, 5) == "😍"


@given(st.lists(st.text(), max_size=5))
def test_every_text_ends_with_an_end_token(texts):
    tokens = tokenise(texts)
    assert tokens.text[(tokens.after == 0) & (tokens.role == Role.END)].tolist() == list(range(len(texts)))


def test_batches_keep_every_text():
    assert [len(batch) for batch in in_batches(["a", None] * BATCH_TEXTS + ["b"])] == [BATCH_TEXTS] * 2 + [1]
    assert list(in_batches([])) == [[]]


def test_a_decimal_point_does_not_end_a_sentence():
    assert sentences_of("Only $4.50!! Go.\n好吃。再来") == ["Only $4.50!!", "Go.", "好吃。", "再来"]


def test_braces_spell_out_choices():
    assert spelled_out("{over|under}cook{|ed},\n not {|so} bad") == [
        *("overcook", "overcooked", "undercook", "undercooked"),
        *("not bad", "not so bad"),
    ]


def test_the_word_lists_are_well_formed():
    for path in LISTS.rglob("*.toml"):
        listed = str(list(_expressions(read_lists(str(path.relative_to(LISTS).with_suffix(""))))))
        assert not set("{|}") & set(listed), path
    named = {name for lists in read_lists("languages").values() for name in lists.get("snowball", ())}
    assert named <= set(Stemmer.algorithms())
    contexts = {name for names in read_lists("contexts/kinds").values() for name in names}
    for language in ("en", "ar", "zh"):
        assert read_lists(f"contexts/{language}").keys() - {"unrelated"} == contexts


def _expressions(table):
    for entry in table.values():
        yield from _expressions(entry) if isinstance(entry, dict) else entry
