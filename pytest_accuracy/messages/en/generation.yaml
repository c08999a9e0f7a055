# cache_causes.py
target_unrepeatable: The target generates another text each time it runs. Turn off its sampling and
  dropout, or seed it.
that_step: that step
cached_logits_differ: At token {number}, the target's logits with a cache have a relative error of
  {error} against its own logits without one (limit {limit}).
wrong_value: "{name}={target} where {baseline} is right"
step_passes: With a cache, the step for token {number} passes {arguments}.
count_cached_tokens: Make {name} count the tokens that are in the cache already.
first_differ_in: " They first differ in {description}."
cache_diverges: The target's cached and uncached steps diverge at token {number}.{where}
check_cache: Check what is written to the cache, and the position and mask used to read it.
no_argument_helps: Correcting the arguments of the cached step does not close the gap.

# check.py
prompt_counts_differ: The two sides have different numbers of prompts. Give both the same number.
decoding_prompt: decoding prompt {number}

# causes.py
tokenizers_differ: " The tokenizers differ in {names}."
tokenize_alike: "Tokenize as the baseline does: the same template and the same special tokens."
baselines_ids: the baseline's ids
other_ids: "{differing} of {total} prompts reach the target's model as other token ids than the
  baseline's."
first_logits: the first logits
setting_differs: "{name} is {target} where the baseline has {baseline}"
other_settings: "The target decodes with other settings: {differences}."
set_settings: Set {wanted}.
nothing_sampled: Randomly sampled text cannot be compared, so none was generated.
all_tokens_agree: With {change} all {total} tokens agree.
diverges_later: "With {change} the texts agree for longer: {now} tokens come after a divergence,
  instead of {before}."
the_text: the text
stops_elsewhere: The target stops after {target} tokens, and the baseline after {baseline}.
compare_stopping: Compare the end tokens, the stop conditions and the length limits.
unseen_loop: "The target's decoding loop diverges, and its steps could not be observed:
  {description}."
decode_greedily: Decode it greedily, calling the model once for each token, to check its cache.
other_choice: "From equal logits, the target's decoding loop chooses another token: {description}."
compare_loops: "Compare what each loop does to the logits: penalties, banned tokens, sampling."
teacher_forcing_error: When both sides are fed the baseline's tokens (teacher forcing), the relative
  error of the logits is {error}.
no_setting_explains: The logits agree, and no setting that the test can see explains the difference.

# loop_code.py
that_choice: that choice
holds_on_prompts: With this change, every token of {prompts} agrees.
in_prompt: With this change, for prompt {number}, {objection}.
cache_still_off: the cached logits still have a relative error of {error}
logits_still_off: the logits still have a relative error of {error}
text_still_differs: the text differs
scores_still_differ: the scores that the tokens are chosen from differ

# prompts.py
bad_prompts: The prompts are {prompts}. Give text, chat messages or token ids.
sides_tokenizer: The {side}'s tokenizer
needs_tokenizer: A prompt is text, so it needs tokenizer=. Or give token ids.
empty_prompt: A prompt has no tokens for the {side}. Give it some text.
tokenizers_decode: The tokenizer's decode
nothing: nothing
target_doubles_token: The target's prompt doubles its first token, {token}.
baseline_doubles_token: The baseline's prompt doubles its first token, {token}.
prompt_token_differs: At prompt token {start} the target has {target} where the baseline has
  {baseline}; its prompt has {target_count} tokens against {baseline_count}.

# prompt_run.py
no_token: The baseline generated no token, so nothing can be compared. Check its prompt and
  max_new_tokens.
baseline_nan: The baseline's logits hold NaN, so it cannot be trusted. Fix it first.

# verdict.py
baseline_cache_is_off: The baseline's own cached steps have a relative error of up to {error}
  against its uncached ones, so its cache may be wrong.
steps_unseen: The target's loop does not call the model once for each token, as with beam search, so
  its cached steps were not checked.
baseline_cache_diverges: The texts diverge at token {step}, where the baseline's cached logits have
  a relative error of {error} against its own uncached ones. Fix its cache, or decode without it.
text_differs: the text differs for {differing} of {prompts}
text_is_same: the text is still the same for {prompts}
prompts_agree: "{tokens} of {prompts} agree"
within_rounding: Within rounding, {description}.
setting_without_effect: "{name} is {target} where the baseline has {baseline}, with no effect here."
ends_at_once: Every text ends at its first token, so no later step was compared.
sampling_off: Sampling was turned off, since random draws cannot be compared.
