below: "{metric} is {score:.4g}, which misses the goal of {goal:.4g} by {gap:.3g}."
within_noise: With {rows} test rows the score is only known to about ±{error:.2g}.
weak: “{label}” has an F1 of {f1:.3g}, against a median of {median:.3g} for the other classes.
also_weak: "Also weak: {labels}."
confused: "{share:.0%} of “{label}” is predicted as “{other}”."
spread: Runs with the same settings score {scores} in {metric}, a standard deviation of
  {spread:.2g}.
stated_spread: The results give {metric} a standard deviation of {spread:.2g} between runs.
stated_consistency: The results say that {share:.0%} of repeated inputs got another answer.
inconsistent: "{count} of {of} inputs that were asked more than once got different answers."
such_as: "“{text}” got: {answers}."
