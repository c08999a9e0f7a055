"""Comparing with a quantised target, whose layers are meant to be a little off.

Its real output is held to the user's budget. A bug could hide in that budget, so each quantised
layer is also held to what its step sizes explain, and all else is compared with those layers in
float.
"""
