line: "{checks} did not run: {lack}."
goal: no goal is set (success_criteria.threshold, or --goal)
score: the results have no value for the primary metric
class_scores: there are no per-class scores
repeats: there is no second run with another seed
repeated_inputs: no input was predicted more than once
outputs: there are neither predictions nor training rows
class_counts: there are no counts of rows by class
counts: the number of training rows is unknown
data: there is no data/train.jsonl for this version
labels: the training rows have no class labels
more_rows: it takes 40 distinct rows in 2 to 100 classes
held_out: there is no validation or test file
log: no training log was found
losses: the log has fewer than 3 positive training losses
evaluations: the log has no evaluation loss
beginning: the log starts late in the run
quiet_losses: the loss is too noisy to tell whether it fell
