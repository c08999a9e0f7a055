symptom_below_target: Below the goal
symptom_weak_class: A weak class
symptom_run_variance: Scores vary between runs
symptom_inconsistent_predictions: Inconsistent predictions
symptom_format_errors: Format errors
symptom_loss_flat: The loss does not fall
symptom_loss_rebound: The loss rises again
symptom_overfitting: Overfitting
symptom_underfitting: Underfitting
symptom_unstable_training: Unstable training
symptom_nan_inf: NaN or Inf
symptom_class_imbalance: Class imbalance
symptom_too_little_data: Too little data
symptom_noisy_labels: Noisy labels
symptom_distribution_shift: Distribution shift
symptom_leakage: Leakage between splits
symptom_step1_loss: The first loss differs
symptom_later_divergence: The curves diverge later
symptom_metric_regression: The evaluation is worse
cause_high_learning_rate: The learning rate is too high
cause_low_learning_rate: The learning rate is too low
cause_too_many_epochs: Too many epochs
cause_too_few_epochs: Too few epochs
cause_high_rank: The LoRA rank is too high
cause_low_rank: The LoRA rank is too low
cause_little_regularisation: Too little regularisation
cause_small_batch: The batch size is too small
cause_imbalance: Class imbalance
cause_few_examples: Too few examples of the weak class
cause_ambiguous_examples: Ambiguous examples
cause_too_little_data: Too little data
cause_noisy_labels: Noisy labels
cause_leakage: Leakage between splits
cause_distribution_shift: Distribution shift
cause_mixed_formats: Training rows in mixed formats
cause_unconstrained_output: The output is not constrained to its format
cause_overflow: Numeric overflow
cause_seed_sensitivity: The result depends on the seed
cause_sampling: Answers are sampled at random
cause_small_model: The base model is too small
cause_ill_posed_task: A badly posed task
cause_changed_data: The change of data
cause_changed_model: The change of base model
cause_other_learning_rate: The learning rates differ
cause_other_batch_size: The batch sizes differ
