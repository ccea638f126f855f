import json

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers

from recommender.text.model import TextModel
from recommender.text.options import TextOptions
from recommender.text.sentiment.blend import UNTRAINED
from recommender.text.sentiment.transformer import Transformer
from venuedata.errors import UserError

WIDTH, HEADS, POSITIONS = 8, 2, 12
WORDS = ["[CLS]", "[SEP]", "[UNK]", "<s>", "</s>", "soup", "good", "bad", "##s"]
BERT_LAYER = """attention.self.query attention.self.key attention.self.value attention.output.dense
    attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"""
DISTILBERT_LAYER = """attention.q_lin attention.k_lin attention.v_lin attention.out_lin
    sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"""
LAYOUTS = {
    "bert": ("encoder", BERT_LAYER, "bert.pooler.dense", "classifier"),
    "roberta": ("encoder", BERT_LAYER, "classifier.dense", "classifier.out_proj"),
    "distilbert": ("transformer", DISTILBERT_LAYER, "pre_classifier", "classifier"),
}


def write_model(folder, family="bert", labels=("NEGATIVE", "POSITIVE")):
    """Writes a one-layer model with random weights, and returns it as a function of word pieces."""
    random, weights = np.random.default_rng(0), {}
    stack, layer, pooler, classifier = LAYOUTS[family]

    def table(name, *shape):
        weights[name] = random.normal(0, 0.6, shape).astype(np.float32)
        return weights[name]

    def part(name, outputs=WIDTH):
        if "norm" in name.lower():
            scale, shift = table(f"{name}.weight", WIDTH), table(f"{name}.bias", WIDTH)
            return lambda x: (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) * scale + shift
        matrix, bias = table(f"{name}.weight", outputs, WIDTH), table(f"{name}.bias", outputs)
        return lambda x: x @ matrix.T + bias

    words = table(f"{family}.embeddings.word_embeddings.weight", len(WORDS), WIDTH)
    places = table(f"{family}.embeddings.position_embeddings.weight", POSITIONS, WIDTH)
    kind = (
        0
        if family == "distilbert"
        else table(f"{family}.embeddings.token_type_embeddings.weight", 2, WIDTH)[0]
    )
    embedded, pool, classify = (
        part(f"{family}.embeddings.LayerNorm"),
        part(pooler),
        part(classifier, len(labels)),
    )
    query, key, value, mix, first, widen, narrow, second = (
        part(f"{family}.{stack}.layer.0.{name}") for name in layer.split()
    )
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": family, "num_hidden_layers": 1, "num_attention_heads": HEADS}
    config |= {"max_position_embeddings": POSITIONS, "id2label": dict(enumerate(labels))}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(WORDS))

    def probabilities(pieces):
        ids = [WORDS.index(piece) for piece in pieces.split()]
        x = embedded(words[ids] + places[np.arange(len(ids)) + 2 * (family == "roberta")] + kind)
        heads = zip(*(np.split(each(x), HEADS, axis=1) for each in (query, key, value)), strict=True)
        x = first(x + mix(np.hstack([softmax(q @ k.T / 2, axis=1) @ v for q, k, v in heads])))
        x = second(x + narrow(widen(x) * (1 + erf(widen(x) / 2**0.5)) / 2))
        return softmax(classify(pool(x[0]).clip(0) if family == "distilbert" else np.tanh(pool(x[0]))))

    return probabilities


@pytest.mark.parametrize("family", LAYOUTS)
def test_each_family_gives_the_scores_of_its_architecture(tmp_path, family):
    probabilities = write_model(tmp_path, family)
    marked = "<s> {} </s>" if family == "roberta" else "[CLS] {} [SEP]"
    pieces = {"Good soups": "good soup ##s", "bad bad bad": "bad bad bad", "soup " * 99: "soup " * 8}
    expected = [probabilities(marked.format(own)) @ [-1, 1] for own in pieces.values()]
    np.testing.assert_allclose(Transformer(str(tmp_path)).score(list(pieces)), expected, atol=2e-3)


@pytest.mark.parametrize(
    ("labels", "valences"),
    [(("positive", "negative", "neutral"), [1, -1, 0]), (("1 star", "2 stars", "3 stars"), [-1, 0, 1])],
)
def test_classes_are_understood_by_name_or_order(tmp_path, labels, valences):
    probabilities = write_model(tmp_path, labels=labels)
    tokenizer = Tokenizer(models.WordPiece(tmp_path / "vocab.txt"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(tmp_path / "tokenizer.json")
    (tmp_path / "vocab.txt").unlink()
    expected = probabilities("[CLS] soup [SEP]") @ valences
    assert Transformer(str(tmp_path)).score(["soup"])[0] == pytest.approx(expected, abs=2e-3)


def test_it_joins_the_lexicon_only_in_its_languages(tmp_path):
    write_model(tmp_path)
    options = TextOptions(transformer=str(tmp_path), transformer_languages=["en"])
    texts = ["good soup", "很好吃", ""]
    plain = TextModel.untrained(TextOptions()).analyse(texts)["score"]
    assert (TextModel.untrained(options).analyse(texts)["score"] == plain).to_list() == [False, True, True]


def test_stars_take_the_weight_from_a_transformer_that_is_wrong(tmp_path):
    probabilities = write_model(tmp_path)
    leanings = {word: probabilities(f"[CLS] {word} [UNK] [SEP]")[1] > 0.5 for word in ("good", "bad")}
    reviews = [
        {"text": f"{word} {n}", "rating": 5 if word == "good" else 1} for word in leanings for n in range(30)
    ]
    model = TextModel.fit(pl.DataFrame(reviews), TextOptions(transformer=str(tmp_path)))
    model.save(tmp_path / "saved")
    scores = TextModel.load(tmp_path / "saved").analyse(["good 7", "bad 7"])["score"]
    assert leanings != {"good": True, "bad": False}
    assert model.sentiment.weights["en"]["transformer"] < UNTRAINED["transformer"]
    assert scores[0] > 0 > scores[1]


def test_an_unusable_model_gets_one_clear_line(tmp_path):
    with pytest.raises(UserError, match=r"has no config\.json"):
        Transformer(str(tmp_path)).score(["soup"])
    with pytest.raises(UserError, match="neither a folder nor a model on the hub"):
        Transformer(str(tmp_path / "missing")).score(["soup"])
    write_model(tmp_path, labels=("sports", "politics"))
    with pytest.raises(UserError, match="does not classify sentiment"):
        Transformer(str(tmp_path)).score(["soup"])
