# plugin/interpreter/
two_baselines: --accuracy-baseline-python and {other} each say where the baseline comes from. Give
  only one of them.
under_launcher: --accuracy-baseline-python does not work under torchrun or msrun. Launch pytest
  --accuracy-record under the baseline's interpreter, then use --accuracy-baseline=recorded here.
no_interpreter: The baseline's interpreter {python} is not a file. Give --accuracy-baseline-python or
  accuracy_baseline_python the path of a Python program, such as .venv-old/bin/python.
not_python: The baseline's interpreter {python} does not run Python ({reason}). Give the path of a
  Python program, such as .venv-old/bin/python.
lacks_plugin: The baseline's interpreter {python} lacks pytest-accuracy ({reason}). Install it with
  `{python} -m pip install pytest-accuracy`.
other_release: The pytest-accuracy under the baseline's interpreter {python} does not work with this
  one ({reason}). Install the same release under both interpreters.
no_answer: it gave no answer in {seconds} seconds
no_output: it printed nothing
running: running the baseline under {python}
died: The baseline's interpreter {python} died with the status {status} before it had recorded this
  check. The end of its output follows. To debug it, run this test there with --accuracy-record.
check_not_reached: Under the baseline's interpreter {python} the test ended without recording this
  check. Make the test run the same checks under both interpreters.
failed_there: "The test failed under the baseline's interpreter {python}. {reason}"
skipped_there: The baseline's interpreter {python} skipped this test ({reason}), so there is no
  baseline to compare with. Make the test run under both interpreters.
not_imported: "The baseline's interpreter {python} cannot import this test ({reason}). Both
  interpreters import the test's file and its conftest.py. Name a model that only one can import with
  a string, as in target=\"port:build\", or import it inside its factory."
no_such_test: The baseline's interpreter {python} finds no test of this name. Give the test's
  parameters the same ids under both interpreters.
target_is_elsewhere: The target runs under the other interpreter.

# recordings/folder.py
other_test_there: "The test differs between the two interpreters: {reason}. Both run the test's body,
  so seed its random inputs, and check any tokenizer or processor that makes them."

# results/recording.py
baseline_ran_under: The baseline ran under {python}.
changed_from_baseline: "changed from the baseline: {change}"

# checks/upgrades.py
same_versions: The baseline's interpreter {python} has the same versions as this one ({all}), so this
  pass may say nothing about an upgrade. Check the path, and that PYTHONPATH does not give both the
  same packages.

# checks/recorded_passes.py
recorded_before: These recordings are of a release that did not record {check}, so it needs a live
  baseline. Run pytest --accuracy-record where the baseline runs to have it compared.
part_of_another: its part {name} comes from another run

# checks/generation/
other_prompt_ids: The prompts have other token ids.
other_text: The text for prompt {number} was {old!r} and is now {new!r}.
same_text: The two recordings have the same tokens.
loop_not_recorded: Tracing the baseline's decoding loop, to find the line at which the target's
  chooses another token.
steps_not_recorded: Comparing one cached step with the baseline's, layer by layer.

# checks/metrics/
more_batches: it has {recorded} batches, and the dataset now gives more
fewer_batches: it has {recorded} batches, and the dataset now gives {given}
other_batch: batch {number} of the dataset has other data or labels, or the dataset is shuffled
only_best_scores: it holds only the {best} best scores of each prediction, and a metric now reads more
worst_samples_not_recorded: Comparing the layers on the worst samples. They were compared on the
  dataset's first few, which are the ones that are recorded.
inputs_not_recorded: Comparing the model's inputs in the batches that lost score. Only those of the
  first batches are recorded.
stage_not_recorded: Running the baseline's {stage}, to search the target's for the line that differs.
predict_may_differ: The layers agree on the recorded samples, and the target has a predict function
  of its own.
first_samples_agree: The layers agree on the dataset's first few samples, which are the ones that are
  recorded.
