"""The method `encoder`, on tiny networks that are made here. Its chapter runs a real one."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast, set_seed
from transformers.utils import logging

import section_markov as sm
from section_markov.encoder.network import windows
from section_markov.encoder.pretrained import _FAMILIES, fetch_encoder
from section_markov.examples import example_reports
from section_markov.experiments import encoder_trial
from section_markov.experiments.provenance import toy_corpora
from section_markov.models.model_files import read_model_file, write_model_file
from section_markov.results import stored

pytestmark = pytest.mark.encoder
TRAIN, TEST = example_reports(20), example_reports(8, seed=1)
KEPT = Path(__file__).parents[1] / "model_files/v2"


def tiny_encoder(folder, family="bert", window=64):
    """A folder that holds an untrained network, whose tokens are the words of the made-up reports."""
    marks = {"cls_token": "[CLS]", "pad_token": "[PAD]", "sep_token": "[SEP]", "unk_token": "[UNK]"}
    words = [*marks.values(), *sorted({w for d in TRAIN for w in d.text.lower().replace(".", " . ").split()})]
    tokenizer = Tokenizer(models.WordLevel({word: k for k, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **marks).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    places = {"vocab_size": len(words), "max_position_embeddings": window + 2, "pad_token_id": 1}
    set_seed(0)
    AutoModel.from_config(AutoConfig.for_model(family, **sizes, **places)).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def model(folder):
    return sm.EncoderModel(folder, epochs=6).fit(TRAIN, dev=example_reports(10, seed=2))


def test_the_network_learns_through_the_lattice(model):
    alone = pickle.loads(pickle.dumps(model))
    alone.share_ = 1.0
    assert alone.score(TEST) > 0.65 and model.score(TEST) > 0.9
    assert any("share" in note for note in model.notes_) and "calibrated on dev" in model.notes_[-1]


def test_the_same_seed_gives_the_same_model(folder):
    a, b, c = (sm.EncoderModel(folder, epochs=1, seed=seed).fit(TRAIN[:4]) for seed in (0, 0, 1))
    first, again, other = (m.network_.head.weight.detach().cpu().numpy() for m in (a, b, c))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_it_answers_whatever_a_model_can_be_asked(model):
    text = TEST[0].text
    answer = model.segment(text, confidence=True)
    assert all(0 < section.confidence <= 1 for section in answer)
    assert model.n_best(text, 3)[0][0] == pytest.approx(model.explain(answer).total)
    assert "plan" not in model.segment(text, pins=[sm.Pin.ban("plan")]).topics
    assert model.segment("NEXT: Rest.", topics=sm.Grouping({"next": "advice"})).topics == ["advice"]
    odd = ["", " . ", "😷 खांसी \ud800 x", "word " * 500, "x" * 9000, "\u200b_\u200b. _", text * 20]
    answers = model.segment_many(odd, jobs=2)
    assert ["".join(section.text for section in answer) for answer in answers[2:]] == odd[2:]


def test_windows_hold_every_block_once_and_fit(folder):
    encoder, rng = fetch_encoder(folder), np.random.default_rng(0)
    for _ in range(50):
        strings = ["cough " * size for size in rng.integers(0, 50, rng.integers(1, 30))]
        found = list(windows(encoder, strings))
        assert [string for window in found for string in strings[window.blocks]] == strings
        assert all(len(window.tokens) == 1 + sum(window.sizes) <= encoder.window for window in found)


@pytest.mark.parametrize("family", _FAMILIES)
def test_each_family_comes_back_from_its_one_file(family, tmp_path):
    trained = sm.EncoderModel(tiny_encoder(tmp_path / "mine", family), epochs=1).fit(TRAIN[:4])
    trained.save(tmp_path / "model.npz")
    (tmp_path / "mine").rename(tmp_path / "gone")
    texts, loaded = [TEST[0].text * 3], sm.load_model(tmp_path / "model.npz")
    assert loaded.segment_many(texts, confidence=True) == trained.segment_many(texts, confidence=True)
    metadata, arrays = read_model_file(tmp_path / "model.npz")
    assert str(tmp_path) not in json.dumps(metadata) + arrays["encoder"].tobytes().decode()


def test_a_kept_file_gives_its_kept_answer():
    kept = json.loads((KEPT / "encoder.json").read_text(encoding="utf-8"))
    answer = sm.load_model(KEPT / "encoder.npz").segment(kept["text"], confidence=True)
    assert [s.to_dict() for s in answer] == [pytest.approx(s, abs=1e-3) for s in kept["sections"]]


def with_config(arrays, **changes):
    settings = json.loads(arrays["encoder"].tobytes())
    settings["config"] |= changes
    return {"encoder": np.frombuffer(json.dumps(settings).encode(), np.uint8)}


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays: with_config(arrays, model_type="gpt2"),
        lambda arrays: with_config(arrays, num_hidden_layers=10**6),
        lambda arrays: with_config(arrays, vocab_size=10**10),
        lambda arrays: {"encoder": arrays["encoder"][:50]},
        lambda arrays: {"head_bias": arrays["head_bias"][1:]},
        lambda arrays: {"share": np.array([2.0])},
        lambda arrays: {"encoder.pooler.dense.bias": arrays["encoder.pooler.dense.bias"] * np.nan},
    ],
)
def test_a_damaged_file_is_refused(damage, tmp_path):
    metadata, arrays = read_model_file(KEPT / "encoder.npz")
    write_model_file(tmp_path / "bad.npz", metadata, arrays | damage(arrays))
    with pytest.raises(sm.InputError, match="damaged"):
        sm.load_model(tmp_path / "bad.npz")


def test_a_folder_that_is_no_encoder_is_named(tmp_path):
    AutoConfig.for_model("gpt2").save_pretrained(tmp_path / "decoder")
    for file in tiny_encoder(tmp_path / "mute").glob("tokenizer*"):
        file.unlink()
    for name, cause in (("", "cannot load"), ("decoder", "it is a gpt2"), ("mute", "cannot load")):
        with pytest.raises(sm.InputError, match=cause):
            sm.EncoderModel(tmp_path / name).fit(TRAIN)


def test_the_command_trains_one(folder, tmp_path):
    sm.write_documents(TRAIN, tmp_path / "train.jsonl")
    flags = ["--method", "encoder", "--encoder", folder, "--epochs", "1", "--output", "model.npz"]
    command = [Path(sys.executable).with_name("section-markov"), "train", "train.jsonl", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not done.stdout and "method encoder" in done.stderr.splitlines()[-1]
    assert sm.load_model(tmp_path / "model.npz").score(TEST) > 0.8


def test_the_long_runs_work_at_toy_size(folder, tmp_path, monkeypatch):
    real = stored("encoder")
    monkeypatch.setattr("section_markov.results.results_folder", lambda: tmp_path)
    monkeypatch.setattr(encoder_trial, "results_folder", lambda: tmp_path)
    with toy_corpora():
        encoder_trial.main(["nicta:180", "alone:180"], folder)
    assert real.keys() == set(encoder_trial._RUNS)
    for name, toy in stored("encoder").items():
        assert toy.keys() == real[name].keys() and toy["network"]["line_accuracy"] > 30


@pytest.mark.parametrize(
    "change",
    [
        {"num_hidden_layers": 2},
        {"num_hidden_layers": 0},
        {"intermediate_size": 8},
        {"model_type": "mpnet"},
    ],
)
def test_weights_that_do_not_match_their_architecture_are_refused(tmp_path, change):
    config = tiny_encoder(tmp_path) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(sm.InputError, match=r"weights do not match its config\.json"):
        fetch_encoder(tmp_path)


def test_a_truncated_checkpoint_is_refused_and_logging_is_left_as_it_was(tmp_path):
    weights = tiny_encoder(tmp_path) / "model.safetensors"
    before = logging.get_verbosity(), logging.is_progress_bar_enabled()
    fetch_encoder(tmp_path)
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(sm.InputError, match="damaged or cut short"):
        fetch_encoder(tmp_path)
    assert (logging.get_verbosity(), logging.is_progress_bar_enabled()) == before != (logging.ERROR, False)
