"""What a model did, as plain data, and the interface of whatever produces it.

No object of a framework appears here, so the engine and the causes never touch one.
"""
