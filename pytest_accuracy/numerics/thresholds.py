"""Every number that decides a verdict, with its reason.

A floor is the error that rounding alone causes. Errors are relative L2 distances, and "a rounding"
is the largest relative error of rounding once to a dtype.
"""

# ---- Any tensor

FLOORS = 30
"""The limit, in floors. Right ports reach 14. The faintest known fault, an eps of 1e-7 in the
place of 1e-5, is 72."""
FLOORS_IN_16_BITS = 3
"""One 16-bit rounding is so coarse that 30 would pass anything. docs/devices.md has the figures."""
COARSE_FLOOR = 1e-5
"""A floor above this is not caused by float32's rounding alone."""
FLOORS_WHEN_LARGE, LARGE_LIMIT, LARGEST_LIMIT = 4, 1e-3, 0.01
"""A large floor comes from values that jump, as in a quantiser, and must not pass a real error.
So a limit above LARGE_LIMIT is only FLOORS_WHEN_LARGE floors, and it stops at LARGEST_LIMIT."""
PURE_NOISE = 0.3
"""With a floor above this the baseline's value is itself noise, so its limit is not capped."""
SPREADS = 3
"""The limit, in distances between two runs of the baseline."""
UNTRUSTED_SPREAD = 1e-3
"""A baseline whose two runs are further apart than this is not repeatable."""
NEAR, NEAR_ROUNDINGS = 1e-3, 16
"""Within the larger of these, two tensors are the same quantity. Beyond it they are two."""
SAME_ROUNDING = 0.125
"""In roundings. Two sides that round at the same steps still differ in a few elements by chance."""
MASKED = -5e3
"""An additive mask is -1e4 or below, plus whatever score it was added to."""
WEIGHT_ROUNDINGS = 4
"""Two frameworks that compute one table, such as rotary frequencies, differ by about this much."""
LARGEST_TF32_GAP = 0.02
"""TF32 and HF32 keep 8 to 11 bits, so a larger gap is not theirs."""
USUAL_TF32_GAP = 2e-3
"""Where they cannot be switched off to find out, a gap below this is suspected to be theirs."""

FOLDED_WEIGHT = 0.3
"""A weight this near to a convolution with its batch norm folded in is that, even in 4 bits."""
FOLDED_ROUNDINGS = 100
"""Folding takes several steps, and a folded bias is a difference, which may cancel."""

PADDING_MOVES = 1e-4
"""Of a tensor's typical size. An element that moves by more depends on the input that changed."""
TIE = 3
"""Two scores are tied if they are within this many limits of each other, on both sides."""

# ---- Quantised layers

WEIGHT_STEPS = 0.72
"""In quantisation steps: the root mean square error of a weight's worst row. Rounding gives 0.29
and never over 0.5; a zero point that is off by one gives 1.04."""
QUANTISATION_NOISE = 4
"""A layer's limit, in the error that its step sizes predict. docs/quantisation.md has figures."""
STATIC_NEAR = 0.1
"""As NEAR, where the tensors between the layers are quantised too."""
DYNAMIC_LEVELS = 127
"""The fewest steps into which dynamic quantisation divides the range of an input."""

# ---- The rows and channels of a tensor

SLICE_MARGIN = 3
"""A slice's limit, in the limits that its floor would give a whole tensor. There are thousands of
slices with fewer elements each, so the worst of them is further out by chance."""
SLICE_ROUNDINGS = 500
"""The lowest limit of a slice. A fast kernel may be a few hundred roundings off in some range."""
SMALLEST_SLICE = 0.1
"""Of the tensor's typical size, or of 1 if that is less. A smaller slice is judged at this size,
since a right formula such as 1 - sigmoid(x) leaves a rounding of 1 in a result near 0."""
NOISY_SLICE = 3
"""A slice has a floor of its own where rounding moves it this many times as far as most."""
MANY_SLICES = 32
"""With this many slices of a few elements, the smallest quarter are judged at a larger size."""

# ---- Measuring a floor

FEW_ELEMENTS = 16
"""With 16 elements, a norm is below half its usual size about once in a thousand."""
PERTURBED_RUNS = 4
"""For a tensor with fewer elements than that, the floor is the largest of this many runs."""
IMPLAUSIBLE_ROUNDINGS = 1000
"""A distance from float64 above this may be a difference in meaning, so it is checked."""
FLOAT64_OVER_PERTURBED = 10
"""A distance from float64 that is checked counts up to this many times the perturbed run's."""

# ---- A step that a right port makes in another place

AMPLIFICATION, AMPLIFIED_ERROR = 50, 3
"""A difference is harmless only if it still has no effect when it is made so many times larger,
and at least this large."""
GROSS_CANCELS, FAINT_CANCELS = 100, 3
"""The next difference must be this many times smaller in the free run than in isolation."""

# ---- Stored runs, in which every error is carried along

LEAP = 30
"""After the first fault, another is one only where the error grows by this factor."""
CARRIED_GROWTH = 10
"""How much right layers may magnify an error that no measured floor allows for."""
STATISTICS_LIMIT = 1e-4
"""For dumps without a sketch. A norm that is summed in float32 is itself off by up to 1e-5."""
QUIET_PART = 0.125
"""Rows or channels below this share of a tensor's level could hide a gross error in its norm."""
QUIET_BY_CHANCE = 1e-5
"""How often a few right elements may all be so near zero that their noise looks like a fault."""
RUNNING_STATISTICS_LIMIT = 1e-3
"""For two recordings of training, which have no floors for their buffers."""

# ---- Training. docs/training.md gives the rules.

SUM_ROUNDINGS = 4
"""The floor of anything that is a sum of many terms."""
WORST_CONDITION = 1e3
"""The most that a small loss or large logits may widen the limit of the loss."""
UPDATE_ROUNDINGS = 40
"""In float32, Adam's 1 - 0.999 is off by 200 roundings before it has done anything."""
STORED_WEIGHT_ROUNDINGS = 3
"""An update is seen only as the difference of two rounded weights."""
KINKS = 2
"""How many times the effect of a ReLU or a maximum that flips is allowed in a gradient."""
ACCEPTED_GAP_BLUR = 4
"""A gap that is accepted in the forward pass flips ReLUs too. To see what that does, the weights
move by up to so many times its size."""
LARGEST_NOISE_SHARE = 1e-4
"""Of the whole gradient. A floor that such a flip has swollen must not be multiplied."""
CLIPPING_EPS = 1e-6
"""torch adds it to the norm that it clips by, and MindSpore does not."""
FREE_RUN_SHARE = 0.01
"""A free run's loss within this share of the baseline's needs no further measuring."""
PERTURBATION_ROUNDINGS, PERTURBATION_16_BIT_ROUNDINGS = 64, 2
"""Weights move this far to measure a floor: whatever the target's rounding can flip, flips."""
PERTURBATIONS = 2
"""The number of random directions in which the weights are moved, each one both ways."""
PERTURBATIONS_FOR_ROWS = 6
"""One flipped ReLU may be all of a small row's gradient, so no flip may be missed."""
SMALL_ROW, GROSS_ROW_ERROR = 0.01, 0.05
"""A row below this share of the largest is judged alone, for errors that no rounding reaches."""
SAME_GRADIENT_SHARE, HALVED_GRADIENT_SHARE = 0.01, 0.05
"""Gradients whose norms are this near without dropout must be this near when it halves its input.
A backward pass that leaves a dropout out doubles them."""
LOWEST_FREE_LOSS = 0.1
"""Of its peak. A loss that has fallen far, or that crosses zero, is judged at this size."""
SMALLEST_CLIPPED_NORM = 1e-3
"""Below this norm, CLIPPING_EPS widens the limit no further."""
FLUSHED_TO_ZERO = 1e-30
"""A squared gradient below float32's smallest normal number may be stored as 0."""

# ---- Single operators

OPERATOR_FLOORS_IN_16_BITS = 6
"""An operator's floor is near one rounding, and 30 roundings of bfloat16 would be 12%."""
INPUT_ROUNDINGS = 6
"""Where terms cancel, the result may move as it would if each input moved by this much."""
ONE_ELEMENT = 10
"""A single element may be this many times further off than the array as a whole."""
FEW_IN_A_ROW = 8
"""A shorter row may be small by chance, as in the tail of a sigmoid."""
VARIATION = 0.05
"""Two runs further apart than this vary. Atomic additions on an accelerator move far less."""
KNOWN_GAP_GROWTH = 1.5
"""A known gap fails again once it has grown by this factor."""
NEIGHBOURS = 3
"""The number of nearby inputs on which the baseline's own noise is sampled."""
SLOPE_STEP = 1e-8
"""The relative step for measuring a slope: far above float64's rounding, and below float32's."""

# ---- Inputs that are derived from an example

FAINT_BY_CHANCE, REDRAWS = 1000, 3
"""An output within this many roundings may be over its limit by chance, among so many inputs. It
fails only if that happens again in one of so many draws of other values."""

# ---- Generation

LEAST_CACHE_LIMIT = {"bfloat16": 5e-2, "float16": 1e-2, "float32": 3e-4}
"""A cached step sums in another order than a full pass, so the two never agree to the bit.
distilgpt2's right cache reaches 3e-5 in float32, since its logits share a large offset."""
TIMES_THE_FORCED_ERROR = 10
"""A cached step may be this many times as far off as the two models are without a cache."""
TIMES_THE_BASELINES_OWN = 3
"""Or this many times as far off as the baseline's own cached steps."""
NEAR_TIE = 2
"""Noise on both logits can close a lead of twice its size."""

# ---- Scores

ALPHA = 0.05
"""The chance of a false alarm in one check, over all of its metrics."""
POWER = 0.8
"""A drop counts as one that the data can show if the test finds it this often."""
NOTABLE_DROP, LARGE_DROP = 0.05, 0.15
"""Of the size of the baseline's scores. A larger drop that the test cannot tell from chance is a
warning, or an error. Equally good models often differ by the first on 100 samples."""
GUESSED_MOVE = 0.5
"""Of the baseline's score. A larger move is not judged by a direction that is only guessed."""
FEW_TASKS, MOST_TASKS = 30, 300
"""Up to the first, rows with short names are tasks. Beyond the second, they are samples."""
OTHER_UNIT = 10
"""A score that improves by this factor, across 1, may be a share against a percentage."""
FEWEST_RIGHT = 0.05
"""Predictions that equal fewer of their labels are written in another form than the labels."""
LIKE_LABELS = 0.3
"""Cohen's kappa, above which a column looks like predictions of another."""
SCORE_ROUNDING = 1e-5
"""Two scores this near are the same sum in another order."""
GOAL_ROUNDING = 2e-7
"""A float32 score may miss its goal by this share: 0.9 in float32 is below 0.9."""
LOGGED_MEAN_ROUNDING = 1e-6
"""Logged samples replace a file's summary only if their mean is this near it."""
RANDOM_OUTPUT = 0.01
"""An output that moves by more with another seed is random. No order of a sum does that."""

# ---- Two training logs. Shares are of the baseline's loss.

FIRST_LOSS_SHARE, LOSS_SHARE = 0.005, 0.01
"""The first step's limit is tighter, since rounding has had no time to grow."""
LEAST_OVERLAP, ENOUGH_POINTS = 0.5, 10
"""A pass needs this share of the longer run, and of the sparser log's points or else so many."""
LOWEST_LOSS_LEVEL = 0.05
"""Of the largest loss. A limit that shrank with a loss near zero would allow nothing."""
SCATTER_SIGMAS = 5
"""The limit on different batches, in standard deviations of the gap. A log has many points."""
SCATTER_OVER_NOISE = 2
"""Scatter counts up to this many times the baseline's noise, so that a noisy target fails."""
SAME_START = 0.1
"""Runs whose first gaps are below this share of the scatter saw the same batches."""
ONE_POINT = 2
"""A single point is noisier than a mean or a steady rise, so its limit is this much larger."""
SCORE_GAP, SCORE_GAP_ON_OTHER_BATCHES = 0.03, 0.06
"""A score moves by whole rows, so runs with equal losses may still be this far apart."""
EVALUATION_LOSS_SHARES = 0.06, 0.2
"""On different batches the limit follows the training loss's scatter, within these bounds."""

# ---- A fine-tuning run's curves. Shares are of the loss at the start, unless stated.

FEWEST_LOSSES = 3
"""Fewer points have no shape to judge."""
CLEAR_SIGMAS, OPENING_SIGMAS, DIVERGED_SIGMAS, SPIKE_SIGMAS = 2, 3, 4, 5
"""How far a change must exceed the noise: in general, among the first points, for a loss that
ends above its start, and for a spike, which any of a long log's points could be by chance."""
LATE_START = 0.4
"""A log that begins after this share of the steps is a resumed run's, and lacks the first fall."""
ABRUPT_ZERO = 0.02
"""A loss of exactly 0 right after one above this is a NaN that the Trainer has hidden."""
LASTING_OVERFLOWS, OVERFLOW_SHARE = 3, 0.5
"""Loss scaling overflows now and then, but not in all the last points or most of the late ones."""
DIVERGED = 0.25
"""A loss that ends this far above its start has not merely stalled."""
SWING, SPIKE_FACTOR = 0.2, 1.5
"""Smaller swings and spikes come from hard batches. The factor is over the loss nearby."""
POINTS_PER_SPIKE, HARMLESS_SPIKE = 1000, 2
"""A healthy run recovers from one spike, and one more for so many points, below this height."""
AVERAGED_STEPS = 10
"""Points this far apart are means over enough batches that one hard batch cannot move them."""
JUMP, LEAST_JUMP = 0.2, 0.15
"""Evaluation has fixed rows, so a jump by this share of its value and of the start is real."""
EVALUATION_RISE, TRAINING_RISE = 0.05, 0.15
"""Shares of the lowest loss. The training loss gets more, since its batches differ."""
LEAST_EVALUATION_RISE, LEAST_TRAINING_RISE = 0.02, 0.1
"""Near zero, a large share of the lowest loss is still nothing."""
MEMORISED, HELD_OUT_FACTOR = 0.15, 4
"""The rows are memorised if their loss is this low, and the held-out loss so many times it."""
POOR_WHEN_FAILING, POOR_HELD_OUT = 0.25, 0.7
"""Any good fit ends with a gap. It counts only with a held-out loss above this."""
TRAIN_SCORE_LEAD = 0.15
"""The same for scores: the share by which the training rows' must lead."""
FLAT_LOSS, SLOW_LOSS, SLOW_AT_LOW_RATE, STAYS_HIGH = 0.05, 0.25, 0.5, 0.4
"""A smaller fall is no learning; or too little, if it has not levelled off at a usual rate or at
a low one; or too little for a run that misses its goal."""
STILL_FALLING, LEAST_FALL = 0.6, 0.01
"""A converging loss falls less in its second half: below this share of the first half's fall."""
SHAPE_SIGMAS = 6
"""If the training loss moves by less, batch noise hides its shape and the evaluation's is used."""
AT_CHANCE, AT_CHANCE_UNAIDED, MOST_GUESSED_CLASSES = 0.03, 0.01, 20
"""An evaluation loss this near that of guessing shows no learning. With neither the classes nor an
accuracy to go by it must be nearer, and the classes that it implies few."""
ABOVE_GUESSING = 1.2
"""An accuracy this many times that of guessing shows learning, whatever the loss."""
STRAIGHT_DECAY = 0.05
"""Logged rates whose slopes are this alike decay linearly, and can be traced back to step 0."""
GOOD_SCORE = 0.9
"""With no goal, a model that scores this well may have had little left to learn."""
LORA_RATES, FULL_RATES, PREFERENCE_SLOWER = (5e-5, 2e-4, 1e-3), (5e-6, 2e-5, 2e-4), 20
"""Low, usual and high learning rates, which decide what is slow. DPO and the like use less."""

# ---- A fine-tuning run's scores and data

AVERAGE_ROUNDING = 1e-9
"""A score that averages to exactly a limit may land one rounding below it."""
WEAK_WHEN_FAILING, WEAK_CLASS = 0.10, 0.15
"""How far a class's F1 must trail the others'. Less is enough where the goal is missed."""
SEED_SPREAD = 0.025
"""The standard deviation between seeds, as a share of the score, that can hide a version's gain."""
INCONSISTENT, MALFORMED, LEAKED, CONTRADICTED = 0.05, 0.02, 0.02, 0.02
"""Shares of the repeated inputs, outputs or rows. Real data has a few, which barely move scores."""
UNEVEN, LOPSIDED = 2, 4
"""The largest class over a small one. Less is enough where the small one is known to be weak."""
FEW_PER_CLASS, FEW_ROWS, FEW_WITHOUT_GOAL = 50, 200, 0.5
"""Rules of thumb for too few rows. With no missed goal to show harm, only this share of them."""
SHIFTED_SHARE, SHIFT_P_VALUE = 0.2, 1e-3
"""The share of rows that would need another label to make two splits alike, beyond chance."""
SEPARABLE, SEPARABLE_SIGMAS = 0.8, 4
"""The AUC with which words alone tell two splits apart. Small splits reach it by chance."""
FEWEST_WORD_MODEL_ROWS, FEWEST_CLASS_ROWS = 40, 10
"""With fewer rows in all, or of one class, the word-count model's opinion is noise."""
NOISY_LABELS, DISPUTE_SIGMAS = 0.06, 3
"""Below this share, wrong labels cannot be told from rows that are merely hard."""
CLASS_PAIR_ALPHA = 0.005
"""The chance of finding one class filed under another in right data, over all pairs of classes."""
LEARNABLE, DISPUTES_KEPT = 0.7, 0.5
"""The model must dispute less than this share of what guessing would. Wrong labels then keep at
least this share of its middling rate of disputes where it is surest."""
