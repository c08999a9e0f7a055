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

AMPLIFICATION = 50
"""A difference is harmless only if it still has no effect when it is made this much larger."""
GROSS_CANCELS, FAINT_CANCELS = 100, 3
"""The next difference must be this many times smaller in the free run than in isolation."""

# ---- Stored runs, in which every error is carried along

LEAP = 30
"""After the first fault, another is one only where the error grows by this factor."""
CARRIED_GROWTH = 10
"""How much right layers may magnify an error that no measured floor allows for."""
STATISTICS_LIMIT = 1e-4
"""For dumps without a sketch. A norm that is summed in float32 is itself off by up to 1e-5."""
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
LARGEST_NOISE_SHARE = 1e-4
"""Of the whole gradient. A floor that such a flip has swollen must not be multiplied."""
CLIPPING_EPS = 1e-6
"""torch adds it to the norm that it clips by, and MindSpore does not."""
FREE_RUN_SHARE = 0.01
"""A free run's loss within this share of the baseline's needs no further measuring."""
PERTURBATION_ROUNDINGS, PERTURBATION_16_BIT_ROUNDINGS = 64, 2
"""Weights move this far to measure a floor: whatever the target's rounding can flip, flips."""

# ---- Single operators

OPERATOR_FLOORS_IN_16_BITS = 6
"""An operator's floor is near one rounding, and 30 roundings of bfloat16 would be 12%."""
INPUT_ROUNDINGS = 6
"""Where terms cancel, the result may move as it would if each input moved by this much."""
ONE_ELEMENT = 10
"""A single element may be this many times further off than the array as a whole."""
VARIATION = 0.05
"""Two runs further apart than this vary. Atomic additions on an accelerator move far less."""
KNOWN_GAP_GROWTH = 1.5
"""A known gap fails again once it has grown by this factor."""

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
SCORE_ROUNDING = 1e-5
"""Two scores this near are the same sum in another order."""
RANDOM_OUTPUT = 0.01
"""An output that moves by more with another seed is random. No order of a sum does that."""
