"""Wrong values that are made when the model is built, and the edits that mend them."""
