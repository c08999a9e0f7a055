gain: "{change:+.3f} {metric} ({basis})"
unknown: not estimable
parent: "{parent} scored that much better before this one change"
parent_at_most: "{parent} scored that much better, though other things changed as well"
classes: lifting {labels} to the other classes' median adds {lift:.3f} of F1, averaged over {count}
  classes
checkpoint: the best evaluation, at {when}, was {best:.4g} and the last was {last:.4g}
maybe_luck: "{basis}; each is only known to ±{scatter:.2g}, so the lead may be luck and the gain
  nil"
words: a plain word-count model reaches {plain:.3f} on the held-out rows, and this run {score:.3f}
formats: if the {share:.1%} of malformed outputs were right as often as the others, {others:.0%}
