# diagnosis.py
right_but_for: right apart from {habit}
invented_tool: Invented tool
format_habit: Format habit
low_confidence: Low confidence
knowledge_gap: Knowledge gap
teach_facts: fine-tune on such cases, or put the facts in the prompt
vote: take a majority vote over several samples
fine_tune: fine-tune on such cases
unwrap: extract the answer from the response before checking it
show_format: show the format in worked examples
list_tools: list the allowed tools in the prompt
constrain: constrain decoding to the allowed tools
either: "{first}, or {second}"
passes_with: With {change}, {passing:g} of these {total:g} cases pass.
failure_kind: "{kind} in {number} of {total} failures: {seen}."
wrapping_removed: the answer extracted from each response
failures_are: "{times} of the responses are {reason}"
calls_tool: the model calls {tools}
unknown_tools: None of these is among the tools that its case allows.
sometimes_right: the model is sometimes right when it is sampled again
some_resamples_right: The failing cases were sampled again, and {right} of {draws} responses were
  right.
never_right: the model is never right, even when it is sampled again
no_resample_right: The failing cases were sampled again, and none of {draws} responses was right.

# cases.py
case_number: Case {number}
bad_cases: cases must be the path of a case file, or a list of dictionaries.
repeated_id: "{place} repeats the id {id!r}. Give each case its own."
no_cases: There are no cases, so nothing can be checked. Add some.
too_many_cases: There are more cases than the limit of {most_cases:,}. Split them.
not_a_case_file: "{path} is not a case file. Give JSONL, JSON, YAML or CSV."
no_case_list: "{path} holds no list of cases. Write one, or put it under 'cases'."
at_case: "{path}, case {number}"
csv_loses_spaces: "{place}: a CSV cell does not keep its leading spaces. Give the number of spaces
  in a column 'indent', with no prefix or suffix, or keep code cases in JSONL or YAML."
not_a_case: "{place} is not a record with a prompt. Correct it."
unknown_field: "{place} has the field {field!r}. Did you mean {near!r}?"
no_prompt: "{place} has no text under 'prompt'. It has {fields}. Add the prompt."
bad_indent: "{place}: indent must be a number of spaces. Correct it."

# check.py
unused_check: No case names the check {name!r}, so it would never run. Name it under each case's
  'check', or for all cases with check=.
bad_goal: goal={goal!r} is the share of cases that must pass. Give 0 to 1.
answering: answering the cases
resampling: resampling the failures
trying_remedies: trying remedies
no_model: There is no model. Pass a function from prompt to text, or set target=.
same_function: Both sides are the same function, so nothing would be compared. Give each side its
  own.
bad_settings: settings={settings!r} must be a dictionary, or a Pair of them.
baseline_passes_nothing: "The baseline passes no case, so the target cannot be shown to be worse.
  For case {id} it gave {response!r}: {reason}. Check the cases."
failure_count: ; {failures} of {cases} fail
no_temperature: The function gave the same text each time and takes no temperature, so a knowledge
  gap cannot be told from low confidence. Give it the parameters temperature and seed.
adopt_remedy: Use the remedy {remedy} in your application.
pass_rate: pass rate
held_out_pass_rate: held-out pass rate

# clusters.py
with_tag: tag {tag}
with_check: check {check}
prompts_with: prompts with {word!r}
answers_should_be: answers that should be {expected!r}
prompts_with_number: prompts with a number
long_prompts: prompts longer than {length:.0f} characters
short_prompts: prompts no longer than {length:.0f} characters

# exports.py
rerun_failures: Rerun the {failures} from {folder}/failures.jsonl, in the output folder.
finetune_on: Fine-tune on the {cases} that no remedy fixes, in {folder}/finetune.jsonl. Then test on
  new cases, since the model will have seen these.
no_example_written: No fine-tuning example was written for {cases}, for lack of an expected answer
  that passes the check.

# built_in_checks.py
field_needed: "{place} has no {field!r}, which the check {check} needs. Add it."
other_text: not the expected text
bad_number_case: "{place} needs a finite number, and a tolerance >= 0."
no_number: holds no number
last_number: its last number is {last}
bad_pattern: "{place} has an invalid pattern: {error}. Correct it."
no_match: does not match the pattern
bad_schema: "{place} has an invalid schema: {reason}. Correct it."
not_json: is not JSON
bad_reference: "{place} has a schema with a $ref that leads outside it, or in a circle. Put the
  definition under $defs."
breaks_schema: "breaks the schema at {json_path}: {message}"
other_json: is not the expected JSON
no_code: holds no code
other_code: is not the expected code
wrong_indent: line {number} is indented by {actual!r}, not {expected!r}
does_not_parse: "does not parse in its place: {reason}"
too_deep: too deeply nested
no_tools_listed: "{place} lists no 'tools', which the check tool needs. Add them."
unknown_expected_tool: "{place} expects {expected!r}, which is none of its tools."
calls_no_tool: calls no tool
calls_forbidden_tool: calls {tool}, which is not an allowed tool
calls_other_tool: calls {called}

# remedies.py
unknown_remedy: "{entry!r} is not a known remedy. Use {built_in}, or {{name: your own}}."
the_remedy: The remedy {name}
bad_remedy: The remedy {name} must be text that holds {{prompt}}, a function from prompt to prompt,
  or a dictionary of settings.

# responder.py
not_a_function: The {side} is a {type}. Give a function from prompt to text.
missing_parameter: The {side}'s function has no parameter {name!r}. Add it.
side_given: The {side}, given {prompt!r},
one_text_each: a list with one text for each prompt
text: text
bad_response: "{subject} returned {reply}. Return {wanted}."

# scoring.py
unknown_check: "{place} names the check {name!r}. Use one of {known}."
the_check: The check {name}
bad_check_result: The check {name} returned {passed!r}. Return True or False.
fails_check: fails the check {name}

# wrapping.py
whitespace: whitespace around it
code_fence: a code fence
quotes: quotes, a full stop or a lead-in
echo: an echo of the prompt
text_around_json: text around the JSON
sentence_around: a sentence around it
other_indentation: other indentation
other_spacing: other spacing
other_capitals: other capitals
