# A remedy's title, and under <remedy>_how its first step where that is not just a value to set.
set: Set {setting} to {new}.
change: Change {setting} from {old} to {new}.
lower_learning_rate: Lower the learning rate
lower_learning_rate_how: Divide the learning rate by 3.
lower_learning_rate_watch: The loss should now fall steadily. If it does not, divide the rate by 3
  again.
raise_learning_rate: Raise the learning rate
raise_learning_rate_how: Multiply the learning rate by 10.
raise_learning_rate_watch: The loss should fall within the first epoch. If it does not, check that
  the weights are trainable and the labels are not all masked.
fewer_epochs: Train for fewer epochs
same_rates: In a shorter run the learning rate decays sooner, so it takes about {new:g} epochs to
  get as far as this run had at its best, in epoch {best:.3g}.
use_checkpoint: "Without retraining: use the checkpoint of {when}, if it was kept."
early_stopping: Stop early
early_stopping_how: Set load_best_model_at_end=True and metric_for_best_model={metric}, and stop
  early with a patience of {patience} evaluations.
more_epochs: Train for more epochs
more_epochs_how: Double the number of epochs.
lower_rank: Lower the LoRA rank
raise_rank: Raise the LoRA rank
keep_scale: Set lora_alpha to {alpha} with it, which keeps the scale of the update.
dropout: Raise the dropout
weight_decay: Add weight decay
larger_batch: Use a larger batch
larger_batch_how: Double the batch size, to at least 16 rows an update.
accumulate: If memory is short, multiply gradient_accumulation_steps by {factor} instead.
oversample: Oversample the rare classes
oversample_how: "Oversample the training split only, by repeating rows: {repeats}."
class_weights: Weight the classes in the loss
class_weights_how: "Give the loss these class weights: {weights}."
threshold: Move the decision threshold
threshold_how: Multiply the probability of “{label}” by up to {factor:.3g} before choosing a class,
  and tune that factor on the validation split.
more_of_class: Add examples of the weak class
more_of_class_how: Bring “{label}” from {have} to {wanted} training rows, collected or synthetic,
  and read a sample of the new ones.
its_neighbours: the classes nearest to it
clarify_labels: Sharpen the label definitions
clarify_labels_how: Read 50 misjudged rows of “{label}”, write a rule that tells it from {other},
  and relabel both by it.
merge_classes: Simplify the task
merge_classes_how: If people can't tell “{label}” from {other} either, merge them.
synthetic_data: Add synthetic data
synthetic_data_how: Grow the training split from {have} to {wanted} rows with examples written by a
  larger model, and read a sample of them.
augment: Augment the data
augment_how: Add one paraphrase or back-translation of each training row, after the split.
few_shot: Try few-shot prompting
few_shot_how: Prompt an instruction-tuned model with 3 examples of each kind of answer, and score it
  on the same test rows.
transfer: Transfer from a similar task
transfer_how: Train first on a larger data set from a similar domain, then on these rows.
drop_suspects: Leave out the suspect rows
drop_suspects_how: Train without the {count} suspect rows of {file}.
drop_suspects_watch: Some of them are right and merely hard. Labels that are wrong at random cost a
  pretrained model little, so the score may even fall.
relabel: Correct the labels
relabel_how: Read the {count} suspect rows of {file}, the first ones first, and correct those that
  are wrong.
deduplicate: Remove the leaked rows
deduplicate_how: Remove duplicates before splitting, so that no training input is in {files}. Expect
  a lower, truer score.
task_format: the task's output format
one_format: Use one format
one_format_how: Rewrite every training row to have {form}.
review_new_data: Review the change of data
review_new_data_how: Train on the data of {parent} again, then add the new rows half at a time to
  find those that hurt.
earlier_model: Go back to the earlier base model
match_splits: Train on data like the test data
match_splits_how: If the test rows show real use, add training rows from their source. If not, pool
  the rows and split them again, stratified by label.
constrain_output: Constrain the output
constrain_output_how: Evaluate with the training prompt, leave room for the whole answer in
  max_new_tokens, and decode against the schema.
wider_dtype: Train in a dtype with a larger range
wider_dtype_how: If the run uses float16, use bfloat16 or float32, with max_grad_norm=1.0.
several_seeds: Judge by several seeds
several_seeds_how: Set warmup_ratio to 0.1, train with 3 seeds, and compare versions by their mean.
greedy: Decode greedily
greedy_how: Predict with do_sample=False (temperature 0) and the model in eval mode.
larger_model: Use a larger base model
larger_model_how: Train the next size up of the same model family, with the same data and settings.
simpler_task: Simplify the task
simpler_task_how: Label 50 test rows yourself from the input alone. Where you can't, add the missing
  context, merge classes or split the task.
