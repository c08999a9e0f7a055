"""`accuracy.generate` when it writes a recording, or has one for its baseline."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_accuracy.checks import recorded_passes
from pytest_accuracy.checks.around_models import noted
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.recording import AGAINST_ITSELF, MOST_LISTED
from pytest_accuracy.checks.generation import live
from pytest_accuracy.checks.generation.arguments import Arguments
from pytest_accuracy.checks.generation.prompt_run import baseline_run, run_prompts
from pytest_accuracy.checks.generation.prompts import as_list
from pytest_accuracy.checks.generation.verdict import Judge
from pytest_accuracy.checks.recorded_passes import RecordedPasses
from pytest_accuracy.messages import say
from pytest_accuracy.recordings import plain, storage
from pytest_accuracy.recordings.decoding import Decoding, RecordedDecoder, StoredPrompt
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.inputs import Inputs
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.storage import Recording
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.results.recording import RecordingUse
from pytest_accuracy.runtimes.functions import Absent, settings_of
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import Pair, Settings, pick
from pytest_accuracy.traces import tree


def generate(context: Context, arguments: Arguments) -> Generation:
    entry = context.recordings.take("generate")
    if context.recordings.is_recording:
        return _record(context, entry, arguments)
    recording = recorded_passes.load(entry, Decoding)
    with storage.decoding(recording.path):
        before = Inputs.restore(recording.content.inputs, recording.values)
    if reason := _inputs(arguments).change_from(before):
        raise entry.stale(reason)
    target = context.model("target")
    with context.placed(target):
        return noted(_against(context, entry, recording, arguments, target), context)


def _record(context: Context, entry: Entry, arguments: Arguments) -> Generation:
    with context.baseline() as model:
        recording, use = _record_prompts(context, entry, arguments, model)
    if recorded_passes.has_live_target(context, arguments.has_pairs):
        result = live.generate(context, arguments)
    else:
        with context.baseline() as model:
            result = _against(context, entry, recording, arguments, model)
        result.headline = say("common.colon", first=AGAINST_ITSELF, second=result.headline)
    result.recording = use
    return result


def _against(
    context: Context,
    entry: Entry,
    recording: Recording[Decoding],
    arguments: Arguments,
    model: Model,
) -> Generation:
    stored = recording.content.prompts
    passes = RecordedPasses(context, entry, recording.content.passes, model)
    baseline = RecordedDecoder(recording, passes.first, arguments.given("baseline"))
    target, vocabulary = arguments.decoder(model), arguments.vocabulary(model.side)
    # The baseline's tokenizer may be absent, so the target's names any token that is not stored.
    texts = {tuple(t.ids): t.text for each in stored for t in (each.prompt, each.continuation)}
    with storage.decoding(recording.path):
        tokenizer = Absent(plain.decode_all(recording.content.tokenizer))
    vocabularies = replace(vocabulary, texts=texts, recorded=tokenizer), vocabulary
    encoded = [each.prompt.ids for each in stored], arguments.encoded(model.side)
    with passes.prepared(target.forcing(stored[0].prompt.ids, stored[0].continuation.ids)):
        runs = run_prompts((baseline, target), vocabularies, encoded, context.settings.progress)
        result = Judge(runs, (baseline, target), vocabularies, context, passes).judge()
        result.baseline, result.target = (
            recording.manifest.environment,
            arguments.environment(model),
        )
        passes.add_history(result)
    return result


def _inputs(arguments: Arguments) -> Inputs:
    prompts = pick(arguments.prompts, "baseline")
    given = {"prompts": Pair(None, None)} if prompts is None else {"prompts": _numbered(prompts)}
    settings = {n: value for n, value in arguments.given("baseline").items() if value is not None}
    return Inputs.of({**given, "max_new_tokens": arguments.max_new_tokens, **settings})


def _numbered(prompts: object) -> dict[str, object]:
    return {str(number): each for number, each in enumerate(as_list(prompts))}


def _record_prompts(
    context: Context, entry: Entry, arguments: Arguments, model: Model
) -> tuple[Recording[Decoding], RecordingUse]:
    """Every prompt's pass is recorded, since a target may go wrong on any one of them."""
    decoder, vocabulary = arguments.decoder(model), arguments.vocabulary("baseline")
    pool, prompts = Pool(context.settings.memory_mb / 4), []
    for number, ids in enumerate(arguments.encoded("baseline")):
        context.settings.progress(say("generation.decoding_prompt", number=number))
        decoded, forced = baseline_run(decoder, ids)
        texts = vocabulary.tokens(ids), vocabulary.tokens(decoded.tokens)
        seen = list(map(pool.add_whole, decoded.logits))
        prompts.append(StoredPrompt(*texts, pool.add_whole(forced), seen))
    calls = [decoder.forcing(each.prompt.ids, each.continuation.ids) for each in prompts]
    settings = {name: v for name, v in decoder.settings().items() if _is_storable(v)}
    content = Decoding(
        _inputs(arguments).store(pool),
        plain.encode_all(settings),
        plain.encode_all(settings_of(vocabulary.tokenizer)),
        prompts,
        recorded_passes.record_passes(context, entry, model, calls),
    )
    about = {"continuations": [each.continuation.text[:500] for each in prompts[:MOST_LISTED]]}
    results = content.inputs, content.settings, prompts, content.passes, pool.references
    environment = arguments.environment(model)
    manifest = entry.manifest(results, environment=environment, about=about)
    return entry.record(manifest, Decoding, lambda: (content, pool), _moved)


def _is_storable(value: Any) -> bool:
    is_list = isinstance(value, list | tuple)
    return all(map(_is_storable, value)) if is_list else tree.is_plain(value)


def _moved(old: Recording[Decoding], new: Recording[Decoding]) -> list[str]:
    before, now = old.content.prompts, new.content.prompts
    if [each.prompt.ids for each in before] != [each.prompt.ids for each in now]:
        return [say("upgrades.other_prompt_ids")]
    return [
        say("upgrades.other_text", number=n, old=a.continuation.text, new=b.continuation.text)
        for n, (a, b) in enumerate(zip(before, now, strict=True))
        if a.continuation.ids != b.continuation.ids
    ]


def compare_files(baseline: Path, target: Path, _settings: Settings) -> Generation:
    """Two recordings, by their tokens. Their parts are compared as those of `compare` are."""
    if changes := _moved(storage.load(baseline, Decoding), storage.load(target, Decoding)):
        symptom = Symptom(kind="wrong_output", evidence=changes)
        return Generation(verdict="fail", headline=changes[0], symptoms=[symptom])
    return Generation(verdict="pass", headline=say("upgrades.same_text"))
