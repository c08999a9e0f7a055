"""The kinds of cause that only training has. Each module explains one stage of a step."""
